import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const BENCH = fileURLToPath(new URL('..', import.meta.url));
export const ROOT = dirname(BENCH);
/** Under node_modules, which git, lint and jest all leave alone. */
export const BUILD = join(BENCH, 'node_modules/.build');

function shell(command, cwd, env) {
  console.error(`> ${command}`);
  execSync(command, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 2, 2] });
}

export function installHeddle() {
  if (!fs.existsSync(join(ROOT, 'node_modules/typescript'))) shell('npm ci --ignore-scripts', ROOT);
}

export function installRivals() {
  const installed = join(BENCH, 'node_modules/.installed-lock.json');
  const lock = fs.readFileSync(join(BENCH, 'package-lock.json'), 'utf8');
  if (fs.existsSync(installed) && fs.readFileSync(installed, 'utf8') === lock) return;
  shell('npm ci --ignore-scripts', BENCH);
  fs.writeFileSync(installed, lock);
}

/** LangGraph's SQLite driver is native, and must be built for the Node that runs it. */
export function installSqliteDriver() {
  try {
    const Database = createRequire(import.meta.url)('better-sqlite3');
    new Database(':memory:').close();
  } catch {
    const prefix = dirname(dirname(process.execPath));
    const headers = fs.existsSync(join(prefix, 'include/node/node.h')) ? { npm_config_nodedir: prefix } : {};
    shell('npm rebuild better-sqlite3', BENCH, headers);
  }
}

/** Compiles Heddle and its cells, and lays Heddle out as an installed package with its own dependencies. */
export function build() {
  const heddle = join(BUILD, 'node_modules/heddle');
  fs.rmSync(BUILD, { recursive: true, force: true });
  shell('node node_modules/typescript/bin/tsc -p bench --noCheck --outDir bench/node_modules/.build', ROOT);
  shell('node scripts/build-library.mjs bench/node_modules/.build/node_modules/heddle', ROOT);
  fs.copyFileSync(join(ROOT, 'package.json'), join(heddle, 'package.json'));
  fs.symlinkSync(join(ROOT, 'node_modules'), join(heddle, 'node_modules'), 'junction');
  // The harness and the cells must share one copy, since it counts the tool calls.
  fs.writeFileSync(join(BUILD, 'bench/script.cjs'), "module.exports = require('../../../script.cjs');\n");
}
