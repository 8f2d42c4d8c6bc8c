import { execSync } from 'node:child_process';
import { cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { HeddleError } from '../../errors/heddle-error';
import { type Command, EXIT } from '../command';
import { PACKAGE_ROOT, readManifest } from '../package-root';
import { projectFiles } from '../project-files';
import { print, printJson } from '../terminal/output';
import { shellWord } from '../terminal/text';

export const init: Command = {
  usage: ['[FOLDER]'],
  summary: 'Write a small project with a passing test',
  flags: ['heddle', 'json'],
  arity: [0, 1],

  async run([folder = '.'], flags) {
    const tarball = `vendor/heddle-${readManifest().version}.tgz`;
    const files = new Map<string, string | Buffer>(
      projectFiles(nameFor(folder), specOf(flags.heddle) ?? `file:${tarball}`),
    );
    const names = flags.heddle ? [...files.keys()] : [...files.keys(), tarball];
    const taken = names.filter((name) => lstatSync(join(folder, name), { throwIfNoEntry: false }));
    if (taken.length > 0) {
      const fix = 'Nothing was written. Name a new folder, as in "heddle init my-agent".';
      throw new HeddleError('FILE_EXISTS', `${resolve(folder)} already has ${taken.join(', ')}. ${fix}`);
    }

    if (!flags.heddle) files.set(tarball, packThisCopy(basename(tarball)));
    for (const [name, content] of files) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content, { flag: 'wx' });
    }
    const steps = [...(folder === '.' ? [] : [`cd ${shellWord(folder)}`]), 'npm install', 'npm test'];
    if (flags.json) printJson({ folder: resolve(folder), files: names });
    else print(`Wrote ${names.join(', ')}.\n\nNext:\n  ${steps.join('\n  ')}`);
    return EXIT.ok;
  },
};

function nameFor(folder: string): string {
  const words = basename(resolve(folder))
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ['my', 'agent'];
  const name = words.join('-');
  // npm refuses to install a package into one of the same name.
  return name === 'heddle' ? 'heddle-app' : name;
}

/** A path is meant from here, and the project would read it from its own folder. */
function specOf(given: string | undefined): string | undefined {
  return given !== undefined && existsSync(given) ? `file:${resolve(given)}` : given;
}

/** Heddle is on no registry, so a project that names only a version would install somebody else's package. */
function packThisCopy(tarball: string): Buffer {
  if (!existsSync(join(PACKAGE_ROOT, 'dist/index.js'))) {
    throw new HeddleError(
      'NOT_BUILT',
      'This copy of Heddle has not been built. Run "npm run build", or pass --heddle.',
    );
  }
  // Staged without its scripts, since packing would otherwise try to build from sources that an install lacks.
  const { scripts, devDependencies, ...manifest } = readManifest();
  const stage = mkdtempSync(join(tmpdir(), 'heddle-'));
  try {
    for (const name of [...manifest.files, 'LICENSE', 'README.md']) {
      if (existsSync(join(PACKAGE_ROOT, name)))
        cpSync(join(PACKAGE_ROOT, name), join(stage, name), { recursive: true });
    }
    writeFileSync(join(stage, 'package.json'), JSON.stringify(manifest, null, 2));
    execSync('npm pack --silent', { cwd: stage });
    return readFileSync(join(stage, tarball));
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
