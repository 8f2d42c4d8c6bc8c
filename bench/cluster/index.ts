// Throughput by number of workers, time from submit to start, and database writes per step.
// Run it with: node -r ./scripts/register.cjs bench/cluster/index.ts
import { cpus } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Heddle, type HeddleApp } from 'heddle';
import { postgresStore } from 'heddle/postgres';
import { Processes, until } from '../../test/stores/processes';
import { newSchema, startPostgres, type TestPostgres } from '../../test/support/postgres';
import { benchModel, BenchModule, CONCURRENCY, MODEL_MS, preciseNow, Reader } from './bench-app';

const ROUNDS = 20;

/** Gives `measure` a process that only submits, beside `workers` worker processes on a new schema. */
async function withWorkers<T>(postgres: TestPostgres, workers: number, measure: (app: HeddleApp) => Promise<T>) {
  const options = { connectionString: postgres.url, schema: newSchema() };
  const processes = new Processes();
  const app = await Heddle.create(BenchModule, { model: benchModel(0), store: postgresStore(options), execute: false });
  try {
    const script = join(__dirname, 'worker.ts');
    await Promise.all(Array.from({ length: workers }, () => processes.start(script, options).ready));
    return await measure(app);
  } finally {
    await processes.killAll();
    await app.close();
  }
}

/** Runs a second, from the first submission to the last outcome. */
async function throughput(app: HeddleApp, workers: number): Promise<number> {
  const runAll = (count: number) => Promise.all(Array.from({ length: count }, () => app.agent(Reader).run('1')));
  await runAll(2 * workers * CONCURRENCY);
  const count = ROUNDS * workers * CONCURRENCY;
  const began = performance.now();
  await runAll(count);
  return count / ((performance.now() - began) / 1000);
}

/** From the call to `run()` in one process to the first model request in another. */
async function latencies(app: HeddleApp): Promise<number[]> {
  const times: number[] = [];
  for (let count = 0; count < 220; count++) {
    const submitted = preciseNow();
    times.push(Number(await app.agent(Reader).run('clock')) - submitted);
    await setTimeout(Math.random() * 20);
  }
  return times.slice(20).sort((a, b) => a - b);
}

/** Rows inserted, updated and deleted in all tables, pg-boss's included, for each of `runs` runs of `steps` steps. */
async function rowWrites(postgres: TestPostgres, runs: number, steps: number): Promise<number> {
  const schema = newSchema();
  const store = postgresStore({ connectionString: postgres.url, schema });
  const app = await Heddle.create(BenchModule, { model: benchModel(0), store });
  for (let count = 0; count < runs; count++) await app.agent(Reader).run(String(steps));
  await app.close();
  // A connection reports its counts as it ends.
  const others = `SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`;
  await until(async () => (await postgres.query(others)).length === 0);
  const [{ rows }] = await postgres.query(
    'SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) AS rows FROM pg_stat_user_tables WHERE starts_with(schemaname, $1)',
    [schema],
  );
  return Number(rows) / runs;
}

async function main() {
  const postgres = await startPostgres();
  try {
    const [{ server_version: version }] = await postgres.query('SHOW server_version');
    console.log(`Node ${process.version}, Postgres ${version}, ${cpus().length} cores of ${cpus()[0].model}`);
    console.log(`A ${MODEL_MS} ms model, two requests and one tool a run, ${CONCURRENCY} runs at once per worker\n`);

    let single: number | undefined;
    for (const workers of [1, 2, 4]) {
      const rate = await withWorkers(postgres, workers, (app) => throughput(app, workers));
      single ??= rate;
      console.log(`Workers: ${workers}  ${rate.toFixed(1)} runs/s  ${(rate / single).toFixed(2)}x`);
    }

    const times = await withWorkers(postgres, 2, latencies);
    const at = (share: number) => times[Math.floor(times.length * share)].toFixed(1);
    console.log(`\nSubmit to start: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`);

    const [bare, long] = [await rowWrites(postgres, 100, 0), await rowWrites(postgres, 10, 200)];
    const perStep = (long - bare) / 200;
    console.log(`Rows written: ${perStep.toFixed(2)} a step (a model request and a tool), ${bare.toFixed(1)} a run`);
  } finally {
    await postgres.stop();
  }
}

void main();
