import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { tempFile } from '../stores/temp-file';

const sample = (...args) =>
  promisify(execFile)(
    process.execPath,
    ['-r', './scripts/register.cjs', 'scripts/sample.ts', 'refund-approval', ...args],
    {
      env: { ...process.env, HEDDLE_MODEL: '' },
    },
  );

test('a refund that one process asked for is approved and paid in another', async () => {
  const { stdout } = await sample();
  const [, first, second] = /Process (\d+) exits while refund[^]*Process (\d+) finished the run: I have refunded/.exec(
    stdout,
  );
  expect(second).not.toBe(first);
  expect(stdout).toMatch(/The ledger:\norder 7: -4900\n\n$/);
});

test('two processes that approve at once pay once, and two that undo at once charge back once', async () => {
  const ledger = tempFile('ledger.txt');
  await sample('request', dirname(ledger));
  await Promise.allSettled([1, 2].map(() => sample('approve', dirname(ledger))));
  await Promise.all([1, 2].map(() => sample('undo', dirname(ledger))));
  expect(readFileSync(ledger, 'utf8')).toBe('order 7: -4900\norder 7: +4900\n');
});
