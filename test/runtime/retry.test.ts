import { Agent, DivergenceError, memoryStore, RunContext, Strategy, Tool } from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, calling } from '../support/boot';

async function start(body, { idempotent = false, ...options } = {}) {
  @Agent()
  class Job {
    @Strategy({ idempotent }) go(_input: string, ctx: RunContext) {
      return body(ctx);
    }
  }
  const app = await boot({ agents: [Job] }, options);
  return { app, start: () => app.agent(Job).start('go') };
}

/** Steps that log their names, and fail while their name is in `broken`. */
function steps(...broken) {
  const log = [];
  const step = (ctx, name) =>
    ctx.step(name, () => {
      log.push(name);
      if (broken.includes(name)) throw new Error(`${name} broke`);
      return name;
    });
  return { log, step, mend: (name) => broken.splice(broken.indexOf(name), 1) };
}

test('retry() continues from the failed request, with usage counted once', async () => {
  @Agent()
  class Payer {
    paid = 0;
    @Tool() pay() {
      this.paid++;
    }
  }
  const usage = { inputTokens: 5 };
  const app = await boot(
    { agents: [Payer] },
    { model: mockModel([{ ...calling('pay'), usage }, new Error('down'), { text: 'Paid', usage }]) },
  );
  const run = await app.agent(Payer).start('go');
  expect((await run.outcome()).error.message).toBe('down');
  await run.retry();
  const events = [];
  for await (const event of run.events()) events.push(event);
  expect([app.get(Payer).paid, events.filter(({ type }) => type.startsWith('toolCall'))]).toEqual([1, []]);
  expect(events.at(-2)).toMatchObject({ output: 'Paid', usage: { inputTokens: 10 } });
  await expect(run.retry()).rejects.toMatchObject({ code: 'NOT_FAILED' });
});

test('a failure that the code caught stays a failure', async () => {
  const { log, step, mend } = steps('optional', 'last');
  const job = await start(async (ctx) => [
    await step(ctx, 'optional').catch(({ message }) => message),
    await step(ctx, 'last'),
  ]);
  const run = await job.start();
  await run.outcome();
  mend('optional');
  mend('last');
  await run.retry();
  expect([(await run.outcome()).output, log]).toEqual([
    ['optional broke', 'last'],
    ['optional', 'last', 'last'],
  ]);
});

test('a failure that the code cleaned up after and threw again is retried', async () => {
  const { log, step, mend } = steps('work');
  const job = await start(async (ctx) => {
    try {
      return await step(ctx, 'work');
    } catch (error) {
      await step(ctx, 'report');
      throw error;
    }
  });
  const run = await job.start();
  await run.outcome();
  mend('work');
  await run.retry();
  expect([(await run.outcome()).output, log]).toEqual(['work', ['work', 'report', 'work']]);
});

test('only the failed branch runs again', async () => {
  const { log, step, mend } = steps('b');
  const job = await start((ctx) =>
    ctx.parallel(
      [...'abc'].map((name) => (branch) => step(branch, name)),
      { concurrency: 1 },
    ),
  );
  const run = await job.start();
  await run.outcome();
  mend('b');
  await run.retry();
  expect([(await run.outcome()).output, log]).toEqual([[...'abc'], [...'abbc']]);
});

test.each([
  ['renamed', ['one', 'second']],
  ['reordered', ['two', 'one']],
  ['removed', ['one']],
])('a step that was %s stops the run, and the old code can still finish it', async (_change, changed) => {
  const store = memoryStore();
  const { log, step } = steps();
  const deploy = (names) =>
    start(
      async (ctx) => {
        for (const name of names) await step(ctx, name);
        return ctx.ask('Go on?');
      },
      { idempotent: true, store },
    );

  const old = await deploy(['one', 'two']);
  const { id } = await old.start();
  await old.app.close();

  const { app } = await deploy(changed);
  const run = await app.findRun(id);
  await run.answer((await run.pending())[0].id, 'yes');
  expect((await run.outcome()).error).toBeInstanceOf(DivergenceError);
  await app.close();

  const restored = await (await deploy(['one', 'two'])).app.findRun(id);
  await restored.retry();
  expect([(await restored.outcome()).output, log]).toEqual(['yes', ['one', 'two']]);
});

test('a value that cannot be stored fails at once, naming its path', async () => {
  const run = await (await start((ctx) => ctx.storage.set('job', { steps: [() => {}] }))).start();
  expect((await run.outcome()).error.message).toContain('storage.job.steps[0]');
});
