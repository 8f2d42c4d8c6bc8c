// Works on the runs in CRASH_FOLDER until it is killed. With "finish" it starts none, and exits when all are over.
import { Heddle, type Run } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { AppModule, KINDS, model } from './agents';

const folder = process.env.CRASH_FOLDER;

async function attend(run: Run) {
  for (let outcome = await run.outcome(); outcome.status === 'waiting'; outcome = await run.outcome()) {
    const [{ id, kind }] = outcome.pending;
    await run.answer(id, kind === 'approval' ? { approved: true } : 'yes');
    appendFileSync(`${folder}/answers`, `${run.id}\n`);
  }
}

async function main() {
  const [name] = await once(process, 'message');
  process.on('disconnect', () => process.exit(1));
  const app = await Heddle.create(AppModule, { model, store: sqliteStore(`${folder}/runs.db`) });
  process.send('started');
  const left = (await app.listRuns({ limit: 10_000 })).filter(({ status }) =>
    ['queued', 'running', 'waiting'].includes(status),
  );
  const resumed = Promise.all(left.map(async ({ id }) => attend(await app.findRun(id))));
  if (name === 'finish') {
    await resumed;
    // A run that six kills in a row caught at one step is taken for their cause, and set aside for an operator.
    for (const { id } of await app.listRuns({ status: 'failed', limit: 10_000 })) {
      const run = await app.findRun(id);
      if ((await run.outcome()).error.code !== 'CRASH_LOOP') continue;
      appendFileSync(`${folder}/set-aside`, `${id}\n`);
      await run.retry();
      await attend(run);
    }
    await app.close();
    process.exit(0);
  }
  const keepStarting = async (kind) => {
    for (let count = 0; ; count++) {
      const job = `${kind.name}-${name}-${count}`;
      const run = await app.agent(kind).start(job);
      appendFileSync(`${folder}/started`, `${run.id}\n`);
      await attend(run);
    }
  };
  await Promise.all([resumed, ...KINDS.map(keepStarting)]);
}

void main();
