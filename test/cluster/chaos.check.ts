import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Heddle, type HeddleApp, type Outcome, type Run } from 'heddle';
import { postgresStore } from 'heddle/postgres';
import { Processes, until } from '../stores/processes';
import { Ledger } from '../stores/shop';
import { tempFolder } from '../stores/temp-file';
import { usePostgres } from '../support/postgres-jest';
import { chaos, chaosModel, KINDS } from './chaos-agents';

const SESSIONS = 100;
const RUNS_EACH = 5;
const LIMIT_MS = 150_000;

const postgres = usePostgres();
const processes = new Processes();
let app: HeddleApp;

afterEach(async () => {
  await processes.killAll();
  await app.close();
});

interface Sale {
  readonly order: string;
  readonly approved: boolean;
  readonly run: Run;
  readonly outcome: Outcome;
}

/** Queues all of a session's runs at once, so that the later ones stand behind each approval. */
async function serveSession(session: number): Promise<Sale[]> {
  const runs: Run[] = [];
  for (let index = 0; index < RUNS_EACH; index++) {
    const agent = app.agent(KINDS[(session + index) % KINDS.length]);
    runs.push(await agent.start(`${session}/${index}`, { sessionId: `session ${session}` }));
  }
  const settle = async (run: Run, index: number): Promise<Sale> => {
    const approved = (session + index) % 7 !== 0;
    let outcome = await run.outcome();
    if (outcome.status === 'waiting') {
      await run.answer(outcome.pending[0].id, { approved });
      outcome = await run.outcome();
    }
    return { order: `${session}/${index}`, approved, run, outcome };
  };
  return Promise.all(runs.map(settle));
}

test(
  '500 runs of four kinds on 3 workers come through kill -9, SIGSTOP and a database crash',
  async () => {
    const ledger = new Ledger(tempFolder());
    const store = postgresStore({ connectionString: postgres.url });
    const spawn = () =>
      processes.start(join(__dirname, 'chaos-worker.ts'), { connectionString: postgres.url, folder: ledger.folder });
    const workers = [spawn(), spawn(), spawn()];
    app = await Heddle.create(chaos(ledger), { model: chaosModel(), store, execute: false });
    await Promise.all(workers.map(({ ready }) => ready));

    // Faults follow the progress, not the clock, so that each meets runs under way on a machine of any speed.
    const progress = (effects: number) => until(() => ledger.read().length >= effects, LIMIT_MS);
    const replace = async (index: number) => {
      workers[index].signal('SIGKILL');
      await (workers[index] = spawn()).ready;
    };
    const frozen = workers[2];
    const injectFaults = async () => {
      await progress(60).then(() => replace(0));
      await progress(160).then(() => replace(1));
      await progress(260).then(() => frozen.signal('SIGSTOP'));
      await setTimeout(14_000);
      frozen.signal('SIGCONT');
      await progress(600).then(() => postgres.crash(1000));
      await progress(750).then(() => replace(0));
      await progress(850).then(() => replace(1));
    };
    const serving = Promise.all(Array.from({ length: SESSIONS }, (_, session) => serveSession(session)));
    const [sessions] = await Promise.all([serving, injectFaults()]);
    const sales = sessions.flat();
    const effects = ledger.effects();
    const happened = new Set(effects);

    // No run is lost. Only a planner's action has nothing to catch its interruption.
    const stored = await app.listRuns({ limit: 1000 });
    expect(stored.map(({ id, status }) => `${id} ${status}`).sort()).toEqual(
      sales.map(({ run, outcome }) => `${run.id} ${outcome.status}`).sort(),
    );
    expect(stored).toHaveLength(500);
    const unfinished = sales.filter(({ outcome }) => outcome.status !== 'finished');
    for (const sale of unfinished) {
      expect(sale).toMatchObject({ run: { agent: 'Planner' }, outcome: { error: { name: 'InterruptedError' } } });
    }

    // No effect happens twice, or unapproved, and each is either reported truly or reported as unknown.
    expect(effects.length).toBe(happened.size);
    let unknown = 0;
    for (const { order, approved, outcome } of sales) {
      if (!approved) expect(happened).not.toContain(`refund ${order}`);
      if (outcome.status !== 'finished') continue;
      const results = String(outcome.output).split('\n');
      for (const [index, effect] of [`charge ${order}`, ...(approved ? [`refund ${order}`] : [])].entries()) {
        if (/unknown/.test(results[index])) unknown++;
        else expect([results[index], happened.has(effect)]).toEqual([`did ${effect}`, true]);
      }
    }
    // The faults did land inside tools, and cost no more than the 8 runs of the worker that each one hit.
    expect(unknown).toBeGreaterThan(0);
    expect(unknown + unfinished.length).toBeLessThanOrEqual(5 * 8);

    // In each session, a run writes its first entry after the one before it has ended.
    for (const session of sessions) {
      let previousEnd = 0;
      for (const { run } of session) {
        expect((await store.read(run.id))[0].at).toBeGreaterThanOrEqual(previousEnd);
        previousEnd = stored.find(({ id }) => id === run.id)!.updatedAt;
      }
    }
    await until(async () => (await postgres.query('SELECT 1 FROM heddle_jobs.job')).length === 0);
  },
  LIMIT_MS,
);
