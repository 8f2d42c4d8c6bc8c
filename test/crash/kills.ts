import fc from 'fast-check';
import { Heddle } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tempFile } from '../stores/temp-file';
import { AppModule, KINDS, model } from './agents';

/** Kills `kills` workers in turn on one file, lets a last one finish, and checks each run against its effects. */
export async function surviveKills(kills: number, seed: number) {
  const folder = dirname(tempFile());
  const spawn = () => {
    const options = {
      execArgv: ['-r', join(__dirname, '../../scripts/register.cjs')],
      env: { ...process.env, CRASH_FOLDER: folder, CRASH_WORKER: '1' },
    };
    const child = fork(join(__dirname, 'worker.ts'), options);
    return { child, exited: once(child, 'exit') };
  };
  // The next one loads while one works.
  const waiting = [spawn(), spawn()];
  try {
    // A count of messages, one for the start and one for each effect, keeps the kills among the work on a busy machine.
    const moments = fc.noBias(fc.tuple(fc.integer({ min: 1, max: 8 }), fc.nat(12)));
    for (const [index, [messages, delay]] of fc.sample(moments, { seed, numRuns: kills }).entries()) {
      const { child, exited } = waiting[0];
      let heard = 0;
      const reached = new Promise<void>((resolve) => child.on('message', () => ++heard === messages && resolve()));
      child.send(`life${index}`);
      await Promise.race([reached, exited]);
      await sleep(delay);
      child.kill('SIGKILL');
      expect(await exited).toEqual([null, 'SIGKILL']);
      waiting.shift();
      if (index + 1 < kills) waiting.push(spawn());
    }
    waiting[0].child.send('finish');
    expect(await waiting[0].exited).toEqual([0, null]);
  } finally {
    for (const { child } of waiting) child.kill('SIGKILL');
  }
  return audit(folder);
}

async function audit(folder: string) {
  const lines = (name) =>
    readFileSync(join(folder, name), { encoding: 'utf8', flag: 'a+' }).split('\n').filter(Boolean);
  const repeated = (items) => items.filter((item, index) => items.indexOf(item) < index);
  const effects = lines('effects');
  expect(repeated(effects)).toEqual([]);
  // An answer that was acknowledged and then lost would have been asked for again.
  expect(repeated(lines('answers'))).toEqual([]);

  await using app = await Heddle.create(AppModule, {
    model,
    store: sqliteStore(join(folder, 'runs.db')),
    execute: false,
  });
  const runs = await app.listRuns({ limit: 10_000 });
  expect(runs.map(({ id }) => id)).toEqual(expect.arrayContaining(lines('started')));
  const tally = Object.fromEntries(KINDS.map(({ name }) => [name, { runs: 0, interrupted: 0, setAside: 0 }]));
  for (const { id, agent } of runs) {
    const run = await app.findRun<string>(id);
    const [outcome, steps] = [await run.outcome(), await run.steps()];
    // Only the planner has no way on from an action whose outcome is unknown.
    const stopped = agent === 'Planner' && outcome.status === 'failed' && outcome.error.code === 'INTERRUPTED';
    if (!stopped) expect(outcome).toEqual({ status: 'finished', output: expect.stringMatching(/^[du]{3}$/) });
    const marks =
      outcome.output ??
      `${'d'.repeat(steps.filter(({ kind, status }) => kind === 'action' && status === 'finished').length)}u`;
    [...marks].forEach((mark, n) => mark === 'd' && expect(effects).toContain(`${steps[0].input}:${n}`));
    tally[agent].runs++;
    if (lines('set-aside').includes(id)) tally[agent].setAside++;
    if (marks.includes('u')) tally[agent].interrupted++;
  }
  return tally;
}
