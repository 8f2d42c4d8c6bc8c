import { type Claim, Clock, type Store, StoreError } from 'heddle';
import { postgresStore, type PostgresStoreOptions } from 'heddle/postgres';
import { Pool } from 'pg';
import { entry, record, set } from '../../src/testing/store-contract-kit';
import { until } from '../stores/processes';
import { Clerk } from '../stores/shop';
import { ShopSite } from '../stores/shop-site';
import { freePort, newSchema } from '../support/postgres';
import { usePostgres } from '../support/postgres-jest';

const postgres = usePostgres();
const opened: Store[] = [];
let schema: string;

beforeEach(() => void (schema = newSchema()));
afterEach(async () => void (await Promise.all(opened.splice(0).map((store) => store.close()))));

async function open(options: PostgresStoreOptions = { connectionString: postgres.url }) {
  const store = postgresStore({ schema, ...options });
  opened.push(store);
  await store.open(new Clock());
  return store;
}

const jobs = () => postgres.query(`SELECT state FROM ${schema}_jobs.job`);

test('many processes can create the schema at once', async () => {
  const stores = await Promise.all(Array.from({ length: 12 }, () => open()));
  await Promise.all(stores.map((store) => store.submit(record())));
  expect(await jobs()).toHaveLength(12);
});

test('a newer format is refused, and so is a schema with tables of the same names', async () => {
  await open();
  await postgres.query(`UPDATE ${schema}.formats SET version = 99`);
  await expect(open()).rejects.toThrow(/format 99 .* Upgrade Heddle/);

  schema = newSchema();
  await postgres.query(`CREATE SCHEMA ${schema}; CREATE TABLE ${schema}.runs (miles integer)`);
  await expect(open()).rejects.toThrow(/belongs to another program/);
  expect(await postgres.query('SELECT tablename FROM pg_tables WHERE schemaname = $1', [schema])).toHaveLength(1);
});

test('bad options and a wrong address are clear errors that show no password', async () => {
  expect(() => postgresStore({ connectionString: undefined })).toThrow(/either a connectionString or a pool/);
  expect(() => postgresStore({ connectionString: 'x', schema: 'a"; --' })).toThrow(/The schema is/);
  expect(() => postgresStore({ connectionString: 'x', concurrency: 0 })).toThrow(/execute: false/);
  const connectionString = `postgres://a:hunter2@127.0.0.1:${await freePort()}/a`;
  const error = await open({ connectionString }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(StoreError);
  expect(error.message).toMatch(/Check that the server is up/);
  expect(error.message).not.toContain('hunter2');
});

test('a run and its job are committed together or not at all', async () => {
  const store = await open();
  await postgres.query(`ALTER TABLE ${schema}_jobs.job ADD CHECK (singleton_key <> ':no job')`);
  await expect(store.submit(record({ id: 'no job' }))).rejects.toThrow(StoreError);
  expect([await store.list({}), await jobs()]).toEqual([[], []]);
});

test('a pool of one connection is enough, and is left open; a waiting run holds no job', async () => {
  const pool = new Pool({ connectionString: postgres.url, max: 1 });
  await new ShopSite({}, () => postgresStore({ pool, schema })).use(async (site) => {
    const agent = (await site.app()).agent(Clerk);
    const runs = await Promise.all([1, 2, 3, 4, 5].map(() => agent.start('pay refund')));
    for (const run of runs) expect((await run.outcome()).status).toBe('waiting');
    await until(async () => (await jobs()).length === 0);
    await runs[0].answer((await runs[0].pending())[0].id, { approved: true });
    expect(await runs[0].outcome()).toEqual({ status: 'finished', output: 'paid, refunded' });
  });
  expect((await pool.query('SELECT 1 AS one')).rows).toEqual([{ one: 1 }]);
  await pool.end();
});

test('a worker advances no more sessions at once than its concurrency', async () => {
  const store = await open({ connectionString: postgres.url, concurrency: 3 });
  for (let count = 0; count < 12; count++) await store.submit(record());
  const seen = { now: 0, most: 0, done: 0 };
  await store.dispatcher.start(async (claimNext) => {
    seen.most = Math.max(seen.most, ++seen.now);
    await (await claimNext())!.update(set({ status: 'finished' }));
    seen.now--;
    seen.done++;
  });
  await until(() => seen.done === 12);
  await store.dispatcher.stop();
  expect(seen.most).toBe(3);
});

test('runs that start and await other runs cannot use up the slots', async () => {
  const store = await open({ connectionString: postgres.url, concurrency: 2 });
  const submit = async (depth: number) => {
    const run = record({ state: { input: String(depth) } });
    await store.submit(run);
    return run.id;
  };
  for (let count = 0; count < 6; count++) await submit(0);
  const running = [0, 0, 0];
  let most = 0;
  await store.dispatcher.start(async (claimNext) => {
    const claim = (await claimNext())!;
    const depth = Number(claim.run.state.input);
    most = Math.max(most, ++running[depth]);
    for (const id of depth < 2 ? [await submit(depth + 1), await submit(depth + 1)] : []) {
      await until(async () => (await store.get(id))?.status === 'finished');
    }
    running[depth]--;
    await claim.update(set({ status: 'finished' }));
  });
  await until(async () => (await store.list({ status: 'finished' })).length === 6 * 7);
  await store.dispatcher.stop();
  expect(most).toBe(2);
});

test('a write whose acknowledgement is lost takes effect once', async () => {
  const pool = new Pool({ connectionString: postgres.url });
  let lose: RegExp | undefined;
  let lost = 0;
  pool.on('connect', (client) => {
    const query = client.query.bind(client) as (...args: unknown[]) => Promise<unknown>;
    const failAfter = async (reply: Promise<unknown>) => {
      lose = undefined;
      lost++;
      await reply;
      throw new Error('Connection terminated unexpectedly');
    };
    const lossy = (sql: string, ...rest: unknown[]) => {
      const reply = query(sql, ...rest);
      return lose?.test(sql) ? failAfter(reply) : reply;
    };
    Object.assign(client, { query: lossy });
  });
  const store = await open({ pool });
  const run = record({ updatedAt: 0 });
  lose = /^COMMIT$/;
  await store.submit(run, [entry('0')]);
  lose = /^COMMIT$/;
  await store.update(run.id, (old) => ({ ...old, updatedAt: old.updatedAt + 1 }));
  const takenOver = new Promise((resolve, reject) => {
    const advance = async (claimNext: () => Promise<Claim | undefined>) => {
      lose = /^COMMIT$/;
      const claim = (await claimNext())!;
      lose = /INSERT INTO .*journal/;
      await claim.append([entry('1')], true);
      lose = /^COMMIT$/;
      await claim.update(set({ status: 'finished' }));
      return claim.takenOver;
    };
    void store.dispatcher.start((claimNext) => advance(claimNext).then(resolve, reject));
  });

  expect([await takenOver, lost]).toEqual([false, 5]);
  expect(await store.list({})).toEqual([{ ...run, status: 'finished', updatedAt: 1 }]);
  expect(await store.read(run.id)).toEqual([entry('0'), entry('1')]);
  await store.dispatcher.stop();
  await store.close();
  await pool.end();
});

test('a wake that pg-boss has handed to another worker claims nothing', async () => {
  const [stale, current] = [await open(), await open()];
  await stale.submit(record());
  let claimLate!: () => Promise<unknown>;
  let release!: () => void;
  await stale.dispatcher.start((claimNext) => new Promise((resolve) => ([claimLate, release] = [claimNext, resolve])));
  await until(() => claimLate);
  const stopped = stale.dispatcher.stop();
  // As the supervisor does with the job of a worker that has gone quiet.
  await postgres.query(`UPDATE ${schema}_jobs.job SET state = 'retry'`);
  const late = new Promise((resolve) => {
    void current.dispatcher.start(async (claimNext) => {
      const claim = (await claimNext())!;
      const stolen = await claimLate();
      await claim.update(set({ status: 'finished' }));
      resolve(stolen);
    });
  });

  expect(await late).toBeUndefined();
  release();
  await Promise.all([stopped, current.dispatcher.stop()]);
});

test('a watcher is told to look again after its connection was cut, and then hears as before', async () => {
  const [store, other] = [await open(), await open()];
  const run = record();
  await store.submit(run);
  const heard = { changes: 0, events: [] as string[] };
  await store.watch!(run.id, { changed: () => heard.changes++, events: (events) => heard.events.push(...events) });
  await postgres.query(
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
     WHERE datname = current_database() AND query LIKE 'LISTEN%'`,
  );
  await until(() => heard.changes > 0);
  other.publish!(run.id, 'after');
  await until(() => heard.events.length > 0);
  expect(heard.events).toEqual(['after']);
});

test('retention removes sessions that are over, and never one that waits', async () => {
  const store = await open({ connectionString: postgres.url, retention: { days: 0.2 / 86_400 } });
  for (const status of ['waiting', 'finished'] as const) {
    await store.submit(record({ id: status }), [entry('0')]);
    await store.update(status, set({ status }));
  }
  await until(async () => !(await store.get('finished')));
  expect((await store.list({})).map(({ id }) => id)).toEqual(['waiting']);
  expect(await postgres.query(`SELECT 1 FROM ${schema}.journal`)).toHaveLength(1);
});
