import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { tempFile } from '../stores/temp-file';

async function bytesPerRun(...args) {
  const script = ['--expose-gc', '-r', './scripts/register.cjs', 'test/crash/footprint.ts'];
  const { stdout } = await promisify(execFile)(process.execPath, [...script, ...args]);
  return parseFloat(stdout);
}

test('the memory store stays flat over 100,000 runs', async () => {
  expect(await bytesPerRun('100000')).toBeLessThan(10);
}, 300_000);

// Each run's input alone is over 2,000 bytes.
test('a run that waits on SQLite holds no memory', async () => {
  expect(await bytesPerRun('1000', tempFile())).toBeLessThan(800);
}, 300_000);
