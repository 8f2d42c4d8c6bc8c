import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runProgram } from './harness/measure.mjs';
import { BENCH, build, installHeddle, installRivals, installSqliteDriver, ROOT } from './harness/prepare.mjs';
import { startProvider } from './harness/provider.mjs';
import { comparison, growth, limits } from './harness/tables.mjs';
import { figures } from './rows/figures.mjs';
import { main } from './rows/main.mjs';
import { wide } from './rows/wide.mjs';

const GROUPS = {
  main: { rows: main, render: comparison },
  wide: { rows: wide, render: growth },
  figures: { rows: figures, render: limits },
  'http-load': { render: () => runProgram('http-load') },
  cluster: { render: () => runProgram('cluster') },
};

const USAGE = `Usage: npm run bench -- [GROUP or ROW]... [--write] [--no-build]

  GROUP       ${Object.keys(GROUPS).join(', ')}, or all. The default is main.
  ROW         The rows whose id starts with this.
  --write     Rewrites the tables of whole groups in docs/performance.md.
  --no-build  Measures the last build.

Rows: ${Object.values(GROUPS)
  .flatMap(({ rows = [] }) => rows.map(({ id }) => id))
  .join(', ')}`;

function refuse(message) {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const options = { write: { type: 'boolean' }, 'no-build': { type: 'boolean' } };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return refuse(error.message);
  }
}

function select(words) {
  const matches = (word, name, row) => word === 'all' || word === name || row?.id.startsWith(word);
  const pick = (words) =>
    Object.entries(GROUPS).flatMap(([name, { rows, render }]) => {
      const whole = words.some((word) => matches(word, name));
      const chosen = rows?.filter((row) => words.some((word) => matches(word, name, row))) ?? [];
      return whole || chosen.length > 0 ? { name, rows: chosen, render, whole } : [];
    });
  for (const word of words) if (pick([word]).length === 0) refuse(`No group or row is called "${word}".`);
  return pick(words);
}

function describeMachine() {
  const cores = `${cpus().length} cores of ${cpus()[0].model}`;
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  return `Node ${process.version} on ${type()}, ${cores}, ${memory}. Load average at the start: ${loadavg()[0].toFixed(1)}.`;
}

function describeRivals() {
  const read = (folder) => JSON.parse(readFileSync(join(BENCH, folder, 'package.json'), 'utf8'));
  const names = Object.keys(read('.').dependencies);
  return `${names.map((name) => `\`${name}\` ${read(`node_modules/${name}`).version}`).join(', ')}.`;
}

function writeDocs(name, text) {
  const path = join(ROOT, 'docs/performance.md');
  const page = readFileSync(path, 'utf8');
  const section = new RegExp(`(?<=<!-- bench:${name} -->\n)[^]*?(?=<!-- /bench:${name} -->)`);
  if (!section.test(page)) throw new Error(`docs/performance.md has no <!-- bench:${name} --> section.`);
  writeFileSync(
    path,
    page.replace(section, () => `\n${text}\n\n`),
  );
}

const { values: flags, positionals } = readArguments();
const groups = select(positionals.length > 0 ? positionals : ['main']);
if (flags.write && !groups.every(({ whole }) => whole)) refuse('--write takes whole groups, and no single rows.');

const rows = groups.flatMap((group) => group.rows);
installHeddle();
if (rows.length > 0) installRivals();
if (rows.some(({ workload, files }) => workload === 'durable' && files)) installSqliteDriver();
if (rows.length > 0 && !flags['no-build']) build();

const url = await startProvider();
for (const { name, rows, render } of groups) {
  const notes = name === 'main' ? `${describeMachine()}\n${describeRivals()}` : describeMachine();
  const text = `${await render(rows, url)}\n\n${notes}`;
  console.log(`\n${text}`);
  if (flags.write && !process.exitCode) writeDocs(name, text);
}
