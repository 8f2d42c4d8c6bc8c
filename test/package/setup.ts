import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CHECKOUT, run } from './projects';
import teardown from './teardown';

async function npm(cwd, ...args) {
  const { status, output, stdout } = await run(cwd, 'npm', args);
  if (status !== 0) throw new Error(`npm ${args.join(' ')} failed:\n${output}`);
  return stdout;
}

const install = (cwd, ...args) =>
  npm(cwd, 'install', '--prefer-offline', '--ignore-scripts', '--no-audit', '--no-fund', ...args);

/** Packs a copy, so that the checkout's dist is neither shipped stale nor rewritten. */
async function pack(folder) {
  const source = join(folder, 'source');
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const files = execFileSync('git', listing, { cwd: CHECKOUT, encoding: 'utf8' }).split('\0').filter(Boolean);
  for (const file of files) {
    if (existsSync(join(CHECKOUT, file))) cpSync(join(CHECKOUT, file), join(source, file));
  }
  symlinkSync(join(CHECKOUT, 'node_modules'), join(source, 'node_modules'), 'junction');
  const name = (await npm(source, 'pack')).trim().split('\n').at(-1);
  renameSync(join(source, name), join(folder, 'heddle.tgz'));
}

/**
 * Two installs serve every check. The outer has only Heddle, so that no tool's dependency can stand in for one that
 * Heddle forgot. The compilers are in tools/, and the projects in there see both.
 */
export default async function setup() {
  const folder = (process.env.HEDDLE_PACKAGE_FOLDER = mkdtempSync(join(tmpdir(), 'heddle-package-')));
  const tools = join(folder, 'tools');
  mkdirSync(tools);
  writeFileSync(join(folder, 'package.json'), '{ "private": true }');
  cpSync(join(__dirname, 'project/package.json'), join(tools, 'package.json'));

  const installs = [pack(folder).then(() => install(folder, './heddle.tgz')), install(tools)];
  const failure = (await Promise.allSettled(installs)).find(({ status }) => status === 'rejected');
  if (!failure) return;
  teardown();
  throw (failure as PromiseRejectedResult).reason;
}
