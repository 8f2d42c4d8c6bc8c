// Compiles src/ into dist/, here or in the folder given. tsc writes the code and its types, and the code behind the root
// export is then joined into one file, which Node and jest load in a fraction of the time of its three hundred modules.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { build } from 'rolldown';

const root = join(import.meta.dirname, '..');
const dist = resolve(process.argv[2] ?? root, 'dist');
const modules = realpathSync(mkdtempSync(join(tmpdir(), 'heddle-build-')));

/** These keep a file for each module: the command finds files by their paths, and an integration checks its peers first. */
const isApart = (file) => /^(cli|integrations)[\\/].*\.js$/.test(file);

try {
  rmSync(dist, { recursive: true, force: true });
  const flags = ['-p', 'tsconfig.build.json', '--outDir', modules, '--declarationDir', dist];
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...flags], { cwd: root, stdio: 'inherit' });

  const entries = ['index.js', 'testing/index.js', ...readdirSync(modules, { recursive: true }).filter(isApart)];
  await build({
    cwd: modules,
    input: Object.fromEntries(entries.map((file) => [file.slice(0, -'.js'.length), `./${file}`])),
    external: (id) => !id.startsWith('.') && !isAbsolute(id),
    platform: 'node',
    preserveEntrySignatures: 'strict',
    output: {
      dir: dist,
      format: 'cjs',
      esModule: true,
      comments: false,
      generatedCode: { symbols: false },
      chunkFileNames: 'chunks/[name].js',
      // Stored errors and values are known by the names of their classes.
      keepNames: true,
      // jest runs import() only with a flag.
      dynamicImportInCjs: false,
      codeSplitting: {
        groups: [{ name: 'core', test: (id) => id === join(modules, 'index.js') }],
        includeDependenciesRecursively: true,
      },
    },
  });
} finally {
  rmSync(modules, { recursive: true, force: true });
}
