import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { Clock, type Store, StoreError } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { FakeClock, mockModel } from 'heddle/testing';
import Libsql from 'libsql';
import { migrate } from '../../src/integrations/sql/migrate';
import { query } from '../../src/integrations/sql/work';
import { SqliteDatabase } from '../../src/integrations/sqlite/sqlite-database';
import { entry, record, set } from '../../src/testing/store-contract-kit';
import { until } from './processes';
import { Clerk } from './shop';
import { ShopSite } from './shop-site';
import { tempFile, tempFolder } from './temp-file';

const FIXTURE = join(__dirname, 'fixtures/format-1.sqlite');

async function withStore(store: Store, body: (store: Store) => unknown = () => {}, clock = new Clock()) {
  await store.open(clock);
  try {
    await body(store);
  } finally {
    await store.close();
  }
}

function withShop(path: string, body: (site: ShopSite) => Promise<void>) {
  return new ShopSite(path, () => sqliteStore(path)).use(body);
}

function execute(path: string, sql: string) {
  const connection = new Libsql(path);
  connection.exec(`${sql}; PRAGMA wal_checkpoint(TRUNCATE)`);
  connection.close();
}

async function expectRefusedUntouched(path: string, message: RegExp) {
  const before = readFileSync(path);
  const opening = sqliteStore(path).open(new Clock());
  await expect(opening).rejects.toThrow(StoreError);
  await expect(opening).rejects.toThrow(message);
  expect(readFileSync(path).equals(before)).toBe(true);
}

describe('formats', () => {
  test('a file of format 1 opens, and its waiting run and its conversation go on', async () => {
    const path = tempFile();
    copyFileSync(FIXTURE, path);
    await withShop(path, async (site) => {
      const app = await site.app();
      const runs = await app.listRuns({ user: 'ann' });
      expect(runs.map(({ status }) => status)).toEqual(['waiting', 'finished']);
      const run = await app.findRun(runs[0].id);
      await run.answer((await run.pending())[0].id, { approved: true });
      expect(await run.outcome()).toEqual({ status: 'finished', output: 'paid, refunded' });
      expect(site.ledger.effects()).toEqual(['refunded']);
      await app.close();

      const model = mockModel(['Yes.']);
      await (await site.app({ model })).agent(Clerk).run('Done?', { sessionId: 'chat', user: 'ann' });
      expect(model.requests[0].messages).toHaveLength(11);
    });
  });

  test('a newer format is refused untouched', async () => {
    const path = tempFile();
    copyFileSync(FIXTURE, path);
    execute(path, `UPDATE formats SET version = 99 WHERE part = 'runs'`);
    await expectRefusedUntouched(path, /format 99 .* Upgrade Heddle/);
  });

  test('migrations run once, from the stored version, and all or not at all', async () => {
    const database = new SqliteDatabase(tempFile());
    const first = ['CREATE TABLE heddle.notes (n integer)', 'INSERT INTO heddle.notes VALUES (1)'];
    const second = ['INSERT INTO heddle.notes VALUES (2)'];
    const upTo = (...migrations: string[][]) => migrate(database, { part: 'notes', migrations });
    await database.open();
    await upTo(first);
    await expect(upTo(first, second, ['NONSENSE'])).rejects.toThrow(StoreError);
    await upTo(first, second);
    await upTo(first, second);
    expect(database.run(() => query('SELECT n FROM heddle.notes'))).toEqual([{ n: 1 }, { n: 2 }]);
    await database.close();
  });
});

describe('the file', () => {
  test("another program's database is refused untouched", async () => {
    const path = tempFile();
    execute(path, 'CREATE TABLE runs (miles integer)');
    await expectRefusedUntouched(path, /another program's database/);
  });

  test('one that is no database is refused untouched', async () => {
    const path = tempFile();
    writeFileSync(path, 'Dear diary,\n'.repeat(500));
    await expectRefusedUntouched(path, /not a SQLite database/);
  });

  test('damage is a clear error', async () => {
    const path = tempFile();
    writeFileSync(path, readFileSync(FIXTURE).fill(0xa5, 3000));
    await expectRefusedUntouched(path, /is damaged/);

    const other = tempFile();
    copyFileSync(FIXTURE, other);
    execute(other, `UPDATE runs SET record = '{'`);
    await withStore(sqliteStore(other), (store) =>
      expect(store.list({ sessionId: 'chat' })).rejects.toThrow(/is damaged/),
    );
  });

  test('a path that cannot be a file is a clear error', async () => {
    for (const path of ['', ':memory:', undefined]) expect(() => sqliteStore(path as string)).toThrow(/Name a file/);
    await expect(sqliteStore(tempFolder()).open(new Clock())).rejects.toThrow(/is not a file/);
    await expect(sqliteStore(join(FIXTURE, 'below.db')).open(new Clock())).rejects.toThrow(/cannot be opened/);
  });

  test('it is created with its folder, and all its files are private', async () => {
    const path = join(tempFolder(), 'data/runs/heddle.db');
    await withShop(path, async (site) => {
      await (await site.app()).agent(Clerk).run('pay');
      const modes = readdirSync(dirname(path)).map((name) => statSync(join(dirname(path), name)).mode & 0o777);
      expect(modes).toEqual([0o600, 0o600, 0o600, 0o600]);
    });
  });

  test('after close it holds everything, and nothing of a deleted session', async () => {
    const [path, copy] = [tempFile(), tempFile()];
    const kept = record();
    await withStore(sqliteStore(path), async (store) => {
      await store.submit(record({ sessionId: 's', state: { input: '"forget me"' } }), [entry('forget me')]);
      await store.submit(kept);
      await store.deleteSession('s');
    });
    copyFileSync(path, copy);
    expect(readFileSync(copy, 'latin1')).not.toContain('forget me');
    await withStore(sqliteStore(copy), async (store) => expect(await store.list({})).toEqual([kept]));
  });

  test('1,000 steps of a kilobyte take under 2.5 MB, and let other work go on meanwhile', async () => {
    const path = tempFile();
    await withShop(path, async (site) => {
      let steps = 0;
      const step = () => (steps++ < 1000 ? { toolCalls: [{ name: 'kilobyte' }] } : 'done');
      const model = mockModel(step, { record: false }).when('short', 'quick');
      const agent = (await site.app({ model })).agent(Clerk);
      const long = agent.run('long');
      await until(() => steps > 0);
      expect(await agent.run('short')).toBe('quick');
      expect(steps).toBeLessThan(1000);
      await long;
      const sizes = readdirSync(dirname(path)).map((name) => statSync(join(dirname(path), name)).size);
      expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(2.5e6);
    });
  });

  test('any UTF-16 comes back as it went in', async () => {
    const unit = fc.oneof(fc.integer({ min: 0, max: 0xffff }), fc.constantFrom(0, 34, 92, 0xd800, 0xdc00));
    const text = fc.array(unit, { maxLength: 60, size: 'max' }).map((units) => String.fromCharCode(...units));
    await withStore(sqliteStore(tempFile()), (store) => {
      const roundTrip = async (id: string, name: string) => {
        const run = record({ id, user: name, agent: name });
        await store.submit(run, [entry(name, { name, data: name })]);
        expect(await store.list({ sessionId: id, user: name })).toEqual([run]);
        expect(await store.read(id)).toEqual([entry(name, { name, data: name })]);
        await store.deleteSession(id);
      };
      return fc.assert(fc.asyncProperty(text, text, roundTrip), { seed: 5 });
    });
  });
});

describe('retention', () => {
  const DAY = 86_400_000;

  async function fill(store: Store) {
    for (const id of ['over', 'waiting', 'mixed', 'revisited']) {
      await store.submit(record({ id }));
      await store.update(id, set({ status: id === 'waiting' ? 'waiting' : 'finished' }));
    }
    await store.submit(record({ id: 'queued', sessionId: 'mixed' }));
  }

  const ids = async (store: Store) => (await store.list({})).map(({ id }) => id).sort();

  test('it removes whole sessions that have been over for long enough, and no others', async () => {
    const clock = new FakeClock();
    const check = async (store: Store) => {
      await fill(store);
      clock.advance(0.6 * DAY);
      await store.submit(record({ id: 'again', sessionId: 'revisited' }));
      await store.update('again', set({ status: 'failed' }));
      clock.advance(0.6 * DAY);
      await until(async () => !(await store.get('over')));
      expect(await ids(store)).toEqual(['again', 'mixed', 'queued', 'revisited', 'waiting']);
    };
    await withStore(sqliteStore(tempFile(), { retention: { days: 1 } }), check, clock);
  });

  test('nothing is removed by default', async () => {
    const [path, clock] = [tempFile(), new FakeClock()];
    await withStore(sqliteStore(path), fill, clock);
    clock.advance(5000 * DAY);
    await withStore(sqliteStore(path), async (store) => expect(await ids(store)).toHaveLength(5), clock);
  });

  test.each([{ days: 0 }, { days: -1 }, { days: '30' }, {}, 30])('%j is refused', (retention) => {
    expect(() => sqliteStore(tempFile(), { retention } as never)).toThrow(/like \{ days: 30 \}/);
  });
});
