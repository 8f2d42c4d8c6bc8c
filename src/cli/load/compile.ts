import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, parse, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { getTsconfig, type TsConfigResult } from 'get-tsconfig';
import { HeddleError } from '../../errors/heddle-error';
import { isEsmPackage } from './module-format';

/** An app's TypeScript, compiled. */
export interface Program {
  /** JavaScript by the path of its source. */
  readonly files: ReadonlyMap<string, string>;
  readonly tsconfig: TsConfigResult | null;
}

/** Whatever the project's settings say, these get JavaScript with type metadata out of the compiler, and no more. */
const EMIT = {
  experimentalDecorators: true,
  emitDecoratorMetadata: true,
  noCheck: true,
  types: [],
  noEmit: false,
  noEmitOnError: false,
  emitDeclarationOnly: false,
  declaration: false,
  declarationMap: false,
  declarationDir: null,
  isolatedDeclarations: false,
  composite: false,
  incremental: false,
  tsBuildInfoFile: null,
  allowJs: false,
  checkJs: false,
  emitBOM: false,
  sourceMap: false,
  mapRoot: null,
  inlineSourceMap: true,
};

/**
 * Compiles a file and its imports with the project's own `tsc`. Only a compiler that sees the whole program writes the
 * metadata of the real build, for an imported enum or alias for one. It is run as a command, as version 7 has no API.
 */
export function compile(entry: string): Program {
  const tsconfig = getTsconfig(dirname(entry));
  const compiler = findCompiler(entry);
  const scratch = mkdtempSync(join(tmpdir(), 'heddle-'));
  try {
    const { root } = parse(entry);
    const outDir = join(scratch, 'out');
    const places = { rootDir: root, outDir, sourceRoot: pathToFileURL(root).href };
    const compilerOptions = { ...languageOptions(entry, tsconfig), ...EMIT, ...places };
    const project = join(scratch, 'tsconfig.json');
    writeFileSync(project, JSON.stringify({ extends: tsconfig?.path, compilerOptions, files: [entry], include: [] }));
    const args = [compiler, '--project', project, '--pretty', 'false'];
    const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });

    const files = readOutput(outDir, root);
    const syntaxErrors = stdout.match(/^.+\.[cm]?tsx?\(\d+,\d+\): error .*/gm);
    if (!syntaxErrors && files.has(entry)) return { files, tsconfig };
    const report = syntaxErrors?.join('\n') ?? `${stdout}${stderr}`.trim();
    throw new HeddleError('APP_COMPILE', `TypeScript cannot compile ${relative('.', entry)}:\n${report}`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Settings meant for a bundler give way to the module format that Node expects of each file. */
function languageOptions(entry: string, tsconfig: TsConfigResult | null): object {
  const { module = '', target = 'es2022' } = tsconfig?.config.compilerOptions ?? {};
  if (/^node/i.test(module)) return {};
  if (isEsmPackage(dirname(entry))) return { target, module: 'esnext', moduleResolution: 'bundler' };
  return { target, module: 'commonjs', moduleResolution: 'bundler', verbatimModuleSyntax: false };
}

function findCompiler(entry: string): string {
  try {
    const manifest = createRequire(entry).resolve('typescript/package.json', { paths: [dirname(entry), __dirname] });
    const { bin } = JSON.parse(readFileSync(manifest, 'utf8')) as { bin: { tsc: string } };
    return join(dirname(manifest), bin.tsc);
  } catch (cause) {
    const fix = 'Run "npm install -D typescript", or name the compiled JavaScript file.';
    throw new HeddleError('APP_COMPILE', `${relative('.', entry)} needs TypeScript. ${fix}`, { cause });
  }
}

function readOutput(outDir: string, root: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const name of existsSync(outDir) ? readdirSync(outDir, { recursive: true, encoding: 'utf8' }) : []) {
    const source = sourcesOf(join(root, name)).find((path) => existsSync(path));
    if (source) files.set(source, readFileSync(join(outDir, name), 'utf8'));
  }
  return files;
}

/** The TypeScript files that would compile to this path. */
export function sourcesOf(path: string): string[] {
  const [, stem, kind] = /^(.*)\.([cm]?)js$/.exec(path) ?? [];
  return stem === undefined ? [] : [`${stem}.${kind}ts`, `${stem}.tsx`];
}
