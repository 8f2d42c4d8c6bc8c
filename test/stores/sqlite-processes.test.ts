import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { sqliteStore } from 'heddle/sqlite';
import { overlapping } from './overlapping';
import { until } from './processes';
import { Clerk, Impatient } from './shop';
import { ShopSite } from './shop-site';
import { tempFile } from './temp-file';

const together = overlapping();

function scenario(name: string, body: (site: ShopSite, path: string) => Promise<void>) {
  together(name, () => {
    const path = tempFile();
    return new ShopSite(path, () => sqliteStore(path)).use((site) => body(site, path));
  });
}

const lockFiles = (path: string) => readdirSync(dirname(path)).filter((name) => name.includes('-live-'));

scenario("a live process continues a dead owner's run, and repeats no tool", async (site, path) => {
  const owner = site.spawn({ once: 'pay hold pay' });
  await site.noted('holding');
  const app = await site.app();
  const [{ id }] = await app.listRuns();
  owner.signal('SIGKILL');

  const outcome = await (await app.findRun(id)).outcome();
  expect(outcome).toEqual({ status: 'finished', output: expect.stringMatching(/^paid, .*unknown.*, paid$/s) });
  expect(site.ledger.read().map(({ pid }) => pid)).toEqual([owner.pid, owner.pid, process.pid]);
  await app.close();
  expect(lockFiles(path)).toEqual([]);
});

scenario('an owner whose event loop is blocked keeps its run, and ends by itself afterwards', async (site) => {
  const owner = site.spawn({ once: 'block pay' });
  await site.noted('blocking');
  await site.app();
  await setTimeout(1500);
  site.ledger.openGate();

  expect(await owner.exited).toEqual({ code: 0, output: 'blocked, paid' });
  expect(site.ledger.read().map(({ pid }) => pid)).toEqual([owner.pid, owner.pid]);
});

scenario('a process that executes nothing stays alive for the run it awaits', async (site) => {
  const client = site.spawn({ once: 'pay', execute: false });
  await client.ready;
  await setTimeout(300);
  expect(site.ledger.effects()).toEqual([]);
  await site.app();

  expect(await client.exited).toEqual({ code: 0, output: 'paid' });
  expect(site.ledger.read()).toEqual([{ pid: process.pid, what: 'paid' }]);
});

scenario('processes that start together on a new file all get their runs done', async (site) => {
  const results = await Promise.all([1, 2, 3].map(() => site.spawn({ once: 'pay' }).exited));
  expect(results).toEqual(Array(3).fill({ code: 0, output: 'paid' }));
});

scenario('another process streams and cancels a run', async (site) => {
  await site.app();
  const client = await site.app({ execute: false });
  let text = '';
  for await (const event of client.agent(Clerk).stream('pay pay')) if (event.type === 'textDelta') text += event.text;
  expect(text).toBe('paid, paid');

  const run = await client.agent(Clerk).start('hold refund');
  await site.noted('holding');
  await run.cancel();
  expect((await run.outcome()).status).toBe('cancelled');
  expect(await client.agent(Clerk).run('pay', { sessionId: run.sessionId })).toBe('paid');
});

scenario('whoever answers or starts a run continues it, with secrets that reach no file', async (site, path) => {
  const [first, second] = [await site.app(), await site.app()];
  const run = await first.agent(Clerk).start('refund token hold', { sessionId: 's', secrets: { token: 'a-secret' } });
  const { pending } = (await run.outcome()) as { pending: { id: string }[] };
  const found = await second.findRun(run.id);
  await found.answer(pending[0].id, { approved: true }, { secrets: { token: 'the-second-secret' } });
  await site.noted('holding');
  const next = await first.agent(Clerk).start('token', { sessionId: 's', secrets: { token: 'a-third-secret' } });
  site.ledger.openGate();

  expect(await found.outcome()).toEqual({ status: 'finished', output: 'refunded, token of 17, held' });
  expect(await next.outcome()).toEqual({ status: 'finished', output: 'token of 14' });
  for (const file of [path, `${path}-wal`]) expect(readFileSync(file, 'latin1')).not.toContain('-secret');
});

scenario('of answers that race from several processes, one takes effect', async (site) => {
  const apps = [await site.app(), await site.app(), await site.app()];
  const run = await apps[0].agent(Clerk).start('refund');
  await run.outcome();
  const [{ id }] = await run.pending();
  const handles = await Promise.all(apps.map((app) => app.findRun(run.id)));
  const answers = await Promise.allSettled(handles.map((handle) => handle.answer(id, { approved: true })));

  expect(answers.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected', 'rejected']);
  expect(await run.outcome()).toEqual({ status: 'finished', output: 'refunded' });
  expect(site.ledger.effects()).toEqual(['refunded']);
});

scenario('a question expires after a restart', async (site) => {
  const first = await site.app();
  const run = await first.agent(Impatient).start('1000');
  await until(async () => (await run.status()) !== 'queued' && !(await run.isRunning()));
  await first.close();

  const found = await (await site.app()).findRun(run.id);
  await until(() => found.isFinished());
  expect(await found.outcome()).toEqual({ status: 'finished', output: 'expired' });
});

scenario('an owner whose lock file is deleted loses its run safely, and goes on working', async (site, path) => {
  const owner = await site.app();
  const run = await owner.agent(Clerk).start('hold pay');
  await site.noted('holding');
  rmSync(join(dirname(path), lockFiles(path)[0]));
  await site.app();
  await site.noted('paid');
  site.ledger.openGate();

  expect((await run.outcome()).status).toBe('finished');
  expect(await owner.agent(Clerk).run('pay')).toBe('paid');
  expect(site.ledger.effects()).toEqual(['holding', 'paid', 'paid']);
});

scenario('a full disk is a clear error, and the run goes on when there is room', async (site) => {
  // A limit on file size stands in for the disk. Node ignores the signal, so the write fails.
  const limited = ['sh', '-c', 'ulimit -f 700; exec "$@"', 'sh'];
  const { output } = await site.spawn({ once: `pay${' kilobyte'.repeat(600)}` }, limited).exited;
  expect(output).toMatch(/^StoreError: The SQLite file .* disk is .*full/);

  const app = await site.app();
  const [{ id, status }] = await app.listRuns();
  expect(status).toBe('running');
  expect((await (await app.findRun(id)).outcome()).status).toBe('finished');
  expect(site.ledger.effects()).toEqual(['paid']);
});

scenario('SIGTERM drains a program that has no handler of its own', async (site) => {
  const owner = site.spawn({ once: 'hold pay' });
  await site.noted('holding');
  owner.signal('SIGTERM');
  await setTimeout(200);
  site.ledger.openGate();

  expect(await owner.exited).toEqual({ code: 143, output: 'held, paid' });
});
