import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Action, Agent, Goal, InterruptedError, memoryStore } from 'heddle';
import { boot } from '../support/boot';
import { courier, open } from './courier';

describe('after kill -9', () => {
  const cleanups = [];
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  });

  async function crashIn(action) {
    const folder = mkdtempSync(join(tmpdir(), 'heddle-planner-'));
    cleanups.push(() => rmSync(folder, { recursive: true }));
    const database = join(folder, 'runs.db');
    courier.log = join(folder, 'log');
    const child = spawnSync(process.execPath, [
      '-r',
      './scripts/register.cjs',
      join(__dirname, 'courier.ts'),
      database,
      courier.log,
      action,
    ]);
    expect([child.signal, String(child.stderr)]).toEqual(['SIGKILL', '']);
    writeFileSync(courier.log, '');
    const app = await open(database);
    cleanups.push(() => app.close());
    const [{ id }] = await app.listRuns();
    const effects = () => readFileSync(courier.log, 'utf8').split('\n').filter(Boolean);
    return { run: await app.findRun(id), effects, finished: { status: 'finished', output: `2 kg from ${child.pid}` } };
  }

  test('an idempotent action starts again, on the restored state, with no action or search repeated', async () => {
    const { run, effects, finished } = await crashIn('send');
    expect(await run.outcome()).toEqual(finished);
    expect(effects()).toEqual(['send']);
  });

  test('any other action fails the run, and no other way is tried, until a retry', async () => {
    const { run, effects, finished } = await crashIn('card');
    expect((await run.outcome()).error).toBeInstanceOf(InterruptedError);
    expect(effects()).toEqual([]);
    await run.retry();
    expect(await run.outcome()).toEqual(finished);
    expect(effects()).toEqual(['card', 'send']);
  });

  test('a search that was cut short starts again', async () => {
    const { run, finished } = await crashIn('search');
    expect(await run.outcome()).toEqual(finished);
  });
});

test('the journal grows linearly, though each action returns the whole state and a list in it grows', async () => {
  class Ledger {
    n = 0;
    lines = [];
    manual = 'x'.repeat(2000);
    constructor(readonly target) {}
  }
  @Agent({ state: Ledger, maxIterations: 500 })
  class Clerk {
    @Action({ belief: ({ n }) => ({ n: n + 1 }) })
    write(ledger) {
      return { ...ledger, n: ledger.n + 1, lines: [...ledger.lines, 'y'.repeat(100)] };
    }

    @Goal({ condition: ({ n, target }) => n === target })
    done({ lines }) {
      return lines.length;
    }
  }
  const store = memoryStore();
  const app = await boot({ agents: [Clerk] }, { store });
  const sizeOf = async (steps) => {
    const run = await app.agent(Clerk).start(steps);
    expect((await run.outcome()).output).toBe(steps);
    return (await store.read(run.id)).reduce((sum, { data }) => sum + data.length, 0);
  };
  expect((await sizeOf(100)) - (await sizeOf(50))).toBeLessThan(50 * 200);
});
