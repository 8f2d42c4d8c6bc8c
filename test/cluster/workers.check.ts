import { setTimeout } from 'node:timers/promises';
import { postgresStore } from 'heddle/postgres';
import { overlapping } from '../stores/overlapping';
import { type Child, until } from '../stores/processes';
import { Clerk, Impatient } from '../stores/shop';
import { ShopSite } from '../stores/shop-site';
import { newSchema, startPostgres, type TestPostgres } from '../support/postgres';
import { usePostgres } from '../support/postgres-jest';

const postgres = usePostgres();
const together = overlapping(180_000);

function onSite(server: TestPostgres, body: (site: ShopSite, schema: string) => Promise<void>) {
  const options = { connectionString: server.url, schema: newSchema() };
  return new ShopSite(options, () => postgresStore(options)).use((site) => body(site, options.schema));
}

function scenario(name: string, body: (site: ShopSite, schema: string) => Promise<void>) {
  together(name, () => onSite(postgres, body));
}

const client = (site: ShopSite) => site.app({ execute: false });

scenario('a run that keeps killing its worker is failed, and its session goes on', async (site) => {
  const agent = (await client(site)).agent(Clerk);
  const poison = await agent.start('crash', { sessionId: 's' });
  const next = agent.run('pay', { sessionId: 's' });
  const done = next.then(() => 'done');
  while ((await Promise.race([site.spawn().exited, done])) !== 'done');

  expect(await poison.outcome()).toMatchObject({ status: 'failed', error: { code: 'CRASH_LOOP' } });
  expect(site.ledger.effects()).toEqual([...Array(6).fill('crashing'), 'paid']);
});

scenario("a dead worker's run continues on another, and repeats no tool", async (site) => {
  const dying = await site.worker();
  const run = await (await client(site)).agent(Clerk).start('pay hold pay');
  await site.noted('holding');
  const heir = await site.worker();
  dying.signal('SIGKILL');

  const output = expect.stringMatching(/^paid, .*unknown.*, paid$/s);
  expect(await run.outcome()).toEqual({ status: 'finished', output });
  expect(site.ledger.read().map(({ pid }) => pid)).toEqual([dying.pid, dying.pid, heir.pid]);
});

scenario('a frozen worker that wakes writes nothing and starts no tool, then works on', async (site, schema) => {
  const journal = () => postgres.query(`SELECT * FROM ${schema}.journal WHERE run = 1 ORDER BY seq`);
  const frozen = await site.worker();
  const agent = (await client(site)).agent(Clerk);
  const run = await agent.start('hold pay');
  await site.noted('holding');
  frozen.signal('SIGSTOP');
  const heir = await site.worker();
  const outcome = await run.outcome();
  const before = await journal();
  heir.signal('SIGTERM');
  await heir.exited;

  site.ledger.openGate();
  frozen.signal('SIGCONT');
  expect(await agent.run('token')).toBe('token of 0');
  frozen.signal('SIGTERM');
  expect((await frozen.exited).code).toBe(0);
  expect([outcome.status, await journal()]).toEqual(['finished', before]);
  expect(site.ledger.effects()).toEqual(['holding', 'paid', 'token of 0']);
});

together('a long database outage costs no result and no takeover', async () => {
  const own = await startPostgres();
  await onSite(own, async (site) => {
    const workers: Child[] = [await site.worker(), await site.worker()];
    const run = await (await client(site)).agent(Clerk).start('hold pay');
    await site.noted('holding');
    // Longer than the heartbeat allows. The tool ends while the database is down.
    await Promise.all([own.crash(12_000), setTimeout(2000).then(() => site.ledger.openGate())]);

    expect(await run.outcome()).toEqual({ status: 'finished', output: 'held, paid' });
    expect(new Set(site.ledger.read().map(({ pid }) => pid)).size).toBe(1);
    for (const worker of workers) worker.signal('SIGTERM');
    for (const worker of workers) expect((await worker.exited).code).toBe(0);
  }).finally(() => own.stop());
});

scenario('SIGTERM lets the tool finish, however long it takes, and hands the rest on', async (site) => {
  const leaving = await site.worker();
  const agent = (await client(site)).agent(Clerk);
  const run = await agent.start('hold pay');
  await site.noted('holding');
  leaving.signal('SIGTERM');
  // Past the time that runs get to finish, and past the heartbeat, which must go on.
  await setTimeout(7000);
  const heir = await site.worker();
  expect(await agent.run('token')).toBe('token of 0');
  await setTimeout(7000);
  site.ledger.openGate();

  expect(await leaving.exited).toEqual({ code: 0, output: '' });
  expect(await run.outcome()).toEqual({ status: 'finished', output: 'held, paid' });
  expect(site.ledger.read().map(({ pid }) => pid)).toEqual([leaving.pid, heir.pid, heir.pid]);
});

scenario('any process streams, answers and cancels a run that a worker executes', async (site) => {
  await site.worker();
  const [first, second] = [await client(site), await client(site)];
  let text = '';
  for await (const event of first.agent(Clerk).stream('pay pay')) if (event.type === 'textDelta') text += event.text;
  expect(text).toBe('paid, paid');

  const run = await first.agent(Clerk).start('refund hold pay', { sessionId: 's' });
  await run.outcome();
  const found = await second.findRun(run.id);
  await found.answer((await found.pending())[0].id, { approved: true });
  await site.noted('holding');
  await run.cancel();
  expect((await found.outcome()).status).toBe('cancelled');
  expect(await first.agent(Clerk).run('token', { sessionId: 's' })).toBe('token of 0');

  const question = await first.agent(Impatient).start('300');
  await until(() => question.isFinished());
  expect(site.ledger.effects()).toEqual(['paid', 'paid', 'refunded', 'holding', 'token of 0']);
});

scenario("a worker resolves secrets from the run's user, and none reaches the database", async (site, schema) => {
  await site.worker({ resolveSecrets: true });
  const agent = (await client(site)).agent(Clerk);
  const output = await agent.run('token', { user: 'ann', secrets: { token: 'passed-secret' } });

  expect(output).toBe(`token of ${'resolved-secret-of-ann'.length}`);
  const tables = ['.runs', '.journal', '.sessions', '_jobs.job'];
  const rows = await Promise.all(tables.map((table) => postgres.query(`SELECT * FROM ${schema}${table}`)));
  expect(JSON.stringify(rows)).toContain(output);
  expect(JSON.stringify(rows)).not.toContain('-secret');
});
