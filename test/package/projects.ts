import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const CHECKOUT = join(__dirname, '../..');

/** A path in the folder where the tarball is installed. */
export const installed = (...path) => join(process.env.HEDDLE_PACKAGE_FOLDER, ...path);
export const tool = (path) => installed('tools/node_modules', path);
export const fixture = (name) => readFileSync(join(__dirname, 'project', name), 'utf8');

export const manifest = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
export const ENTRIES = Object.keys(manifest.exports)
  .filter((subpath) => /^\.(\/\w+)?$/.test(subpath))
  .map((subpath) => `heddle${subpath.slice(1)}`);

const COMPILERS = { '5.9': 'typescript-5', '6': 'typescript', '7': 'typescript-7' };
export const VERSIONS = ['5.9', '6', '7'];

/** What the README asks for. */
export const DECORATORS = { experimentalDecorators: true, emitDecoratorMetadata: true };

export function run(cwd, command, args): Promise<{ status; stdout; output }> {
  // A user's shell has none of what npm and jest add for this checkout, but may have npm's own settings.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(JEST_|NODE_PATH$|npm_package_)/.test(name));
  const env = { ...Object.fromEntries(inherited), NO_COLOR: '1', FORCE_COLOR: '0' };
  return new Promise((resolve) => {
    execFile(command, args, { cwd, env, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, output: stdout + stderr }),
    );
  });
}

/** A new project beside the tools. A file that is no string is written as JSON. */
export function project(files) {
  const folder = mkdtempSync(installed('tools/project-'));
  for (const [name, content] of Object.entries({ 'package.json': {}, ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  const node = (...args) => run(folder, process.execPath, args);
  return { folder, node, tsc: (version, ...args) => node(tool(`${COMPILERS[version]}/bin/tsc`), ...args) };
}

/** Lets the project in `to` use packages that are installed in `from`. */
export function linkPackages(names, from, to) {
  for (const name of names) {
    const link = join(to, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(from, 'node_modules', name), link, 'junction');
  }
}

/** The JSON that a program printed. Its whole output is shown if it failed. */
export function printed({ status, stdout, output }) {
  if (status !== 0) throw new Error(output);
  return JSON.parse(stdout);
}
