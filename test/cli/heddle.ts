import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';

export const root = join(__dirname, '../..');
const FROM_SOURCES = ['-r', join(root, 'scripts/register.cjs'), join(root, 'src/cli/bin.ts')];
const folders: string[] = [];

afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** JavaScript that hands on a file of this checkout, which spares each test a run of the compiler. */
export const reexport = (file) => `module.exports = require(${JSON.stringify(join(root, file))});`;

/** A folder in which to run the command. Its app.cjs is the shop. */
export function project(files = {}, command = FROM_SOURCES) {
  const cwd = mkdtempSync(join(tmpdir(), 'heddle-cli-'));
  folders.push(cwd);
  const write = (more) => {
    for (const [name, text] of Object.entries<string>(more)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
  };
  write({ 'app.cjs': reexport('test/cli/fixtures/shop.ts'), ...files });

  const start = (args, env = {}) => {
    const child = spawn(process.execPath, [...command, ...args], { cwd, env: { PATH: process.env.PATH, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
    const firstLine = () =>
      Promise.race([
        once(createInterface(child.stdout), 'line').then(([line]) => line),
        ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
      ]);
    return { child, ended, firstLine };
  };
  return {
    cwd,
    write,
    start,
    heddle(args, { input = '', env = {} } = {}) {
      const { child, ended } = start(args, env);
      child.stdin.end(input);
      return ended;
    },
    effects: () => (existsSync(join(cwd, 'effects.log')) ? readFileSync(join(cwd, 'effects.log'), 'utf8') : ''),
  };
}

/** Starts `heddle dev` on a free port. */
export async function startInspector(place, env = {}) {
  const { child, ended, firstLine } = place.start(['dev', 'app.cjs', '--port', '0', '--json'], env);
  const { url } = JSON.parse(await firstLine());
  const stop = () => {
    child.kill('SIGINT');
    return ended;
  };
  return { url: url as string, stop };
}

export function buildInspector() {
  execFileSync(process.execPath, [join(root, 'scripts/build-inspector.cjs')]);
}

export const jsonLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
