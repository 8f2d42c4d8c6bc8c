import { Heddle, type HeddleApp, type Run } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sampleModel } from '../sample-model';
import { AppModule, Refunds } from './app';

const commands: Record<string, (app: HeddleApp) => Promise<void>> = {
  async request(app) {
    await report(await app.agent(Refunds).start('Order 7 arrived cracked. I paid $49.', { user: 'customer-7' }));
  },
  approve: (app) => decide(app, { approved: true }),
  deny: (app) => decide(app, { approved: false, reason: 'The photo shows no damage.' }),
  async undo(app) {
    for (const { id } of await app.listRuns({ status: 'finished' })) {
      const { calls } = await (await app.findRun(id)).rollback();
      for (const { toolName, status } of calls) console.log(`${toolName}: ${status}`);
    }
  },
};

async function decide(app: HeddleApp, answer: { approved: boolean; reason?: string }) {
  for (const { id } of await app.listRuns({ status: 'waiting' })) {
    const run = await app.findRun(id);
    for (const pending of await run.pending()) await run.answer(pending.id, answer);
    await report(run);
  }
}

async function report(run: Run) {
  const outcome = await run.outcome();
  if (outcome.status === 'failed') throw outcome.error;
  if (outcome.status === 'finished') console.log(`Process ${process.pid} finished the run: ${outcome.output}`);
  if (outcome.status !== 'waiting') return;
  const [{ toolName, toolArgs }] = outcome.pending;
  console.log(`Process ${process.pid} exits while ${toolName} ${JSON.stringify(toolArgs)} waits for approval.`);
}

/** One process asks and exits. A second, which shares only the file with it, approves. */
function demonstrate() {
  const folder = mkdtempSync(join(tmpdir(), 'refunds-'));
  try {
    for (const command of ['request', 'approve']) {
      execFileSync(process.execPath, [...process.execArgv, __filename, command, folder], { stdio: 'inherit' });
    }
    console.log(`The ledger:\n${readFileSync(join(folder, 'ledger.txt'), { encoding: 'utf8', flag: 'a+' })}`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function main() {
  const [command, folder] = process.argv.slice(2);
  if (!command) return demonstrate();
  if (!Object.hasOwn(commands, command) || !folder)
    throw new Error('Give no arguments, or request|approve|deny|undo FOLDER.');

  const model = sampleModel(({ lastText }) => {
    if (lastText.includes('cracked')) return { toolCalls: [{ name: 'refund', args: { orderId: '7', cents: 4900 } }] };
    return lastText.startsWith('Refunded') ? 'I have refunded $49.00.' : 'Sorry, I cannot refund it.';
  });
  const store = sqliteStore(join(folder, 'runs.db'));
  await using app = await Heddle.create(AppModule.forLedger(join(folder, 'ledger.txt')), { model, store });
  await commands[command](app);
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
