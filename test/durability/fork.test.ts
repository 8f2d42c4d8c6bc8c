import { Agent, compression, memoryStore, RunContext, Strategy, textOf, tool } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { mockModel } from 'heddle/testing';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { AppModule, KINDS, model as payer } from '../crash/agents';
import { tempFile } from '../stores/temp-file';
import { boot, calling } from '../support/boot';

const texts = (messages) => messages.map(textOf);
const stepOf = async (run, kind, index = 0) => (await run.steps()).filter((step) => step.kind === kind).at(index).id;

describe.each([
  ['memory', () => memoryStore()],
  ['SQLite', () => sqliteStore(tempFile())],
])('a fork on %s', (_, store) => {
  test('repeats nothing before its step, sees the session as the original did, and leaves it untouched', async () => {
    let finds = 0;
    @Agent({ tools: [tool({ name: 'find', execute: () => `found ${++finds}` })] })
    class Chat {}
    const model = mockModel(['a1', calling('find'), 'a2', 'a3', 'other a2', 'a4', 'third a2']);
    const app = await boot({ agents: [Chat] }, { model, store: store() });
    const options = { sessionId: 's', user: 'u' };
    await app.agent(Chat).run('q1', options);
    const run = await app.agent(Chat).start('q2', options);
    await app.agent(Chat).run('q3', options);
    const before = [await run.steps(), await app.conversation('s')];

    const fork = await run.fork({ from: await stepOf(run, 'model', -1) });
    expect(await fork.outcome()).toEqual({ status: 'finished', output: 'other a2' });
    expect(texts(model.requests.at(-1).messages)).toEqual(['q1', 'a1', 'q2', '', 'found 1']);
    expect((await fork.steps()).map(({ inherited }) => inherited)).toEqual([false, true, true, false]);
    expect([await run.steps(), await app.conversation('s')]).toEqual(before);

    await app.agent(Chat).run('q4', { sessionId: fork.sessionId, user: 'u' });
    expect(texts(await app.transcript(fork.sessionId))).toEqual([
      'q1',
      'a1',
      'q2',
      '',
      'found 1',
      'other a2',
      'q4',
      'a4',
    ]);
    await (await fork.fork({ from: '0' })).outcome();
    expect(texts(model.requests.at(-1).messages)).toEqual(['q1', 'a1', 'q2']);
    expect(finds).toBe(1);
  });

  test('inherits no approval for a call that it runs again, from whichever step it starts', async () => {
    let paid = 0;
    const execute = async (_args, ctx: RunContext) => ctx.step('pay', () => ++paid);
    @Agent({ tools: [tool({ name: 'refund', approval: () => true, execute })] })
    class Desk {}
    const model = mockModel(({ lastText }) => (lastText === 'Refund' ? calling('refund') : 'Done'));
    const app = await boot({ agents: [Desk] }, { model, store: store() });
    const run = await app.agent(Desk).start('Refund');
    const { pending } = await run.outcome();
    await run.answer(pending[0].id, { approved: true });
    await run.outcome();

    const steps = (await run.steps()).slice(0, -1);
    expect(steps.map(({ kind }) => kind)).toEqual(['agent', 'model', 'tool', 'rule', 'approval', 'step']);
    for (const [index, { id }] of steps.entries()) {
      const fork = await run.fork({ from: id });
      const outcome = await fork.outcome();
      expect(paid).toBe(index + 1);
      expect(outcome.pending[0].id).not.toBe(pending[0].id);
      await fork.answer(outcome.pending[0].id, { approved: true });
      expect(await fork.outcome()).toEqual({ status: 'finished', output: 'Done' });
    }
  });
});

test('a fork restarts the body around its step, with the storage and the compressed history of that point', async () => {
  const ran = [];
  @Agent()
  class Worker {
    @Strategy()
    async work(_, ctx: RunContext) {
      await ctx.requestLLM('q1');
      await ctx.requestLLM('q2');
      await ctx.history.compress(compression.window(2));
      await ctx.step('first', (inner) => inner.storage.set('n', ran.push('first')));
      await ctx.step('second', () => ran.push('second'));
      return `${ctx.storage.get('n')} ${texts(ctx.history.messages)}`;
    }
  }
  const app = await boot({ agents: [Worker] }, { model: mockModel(['a1', 'a2']) });
  const run = await app.agent(Worker).start('');
  await run.outcome();
  const fork = await run.fork({ from: await stepOf(run, 'step', 1) });
  expect(await fork.outcome()).toEqual({ status: 'finished', output: '1 q2,a2' });
  expect(ran).toEqual(['first', 'second', 'second']);
  await expect(run.fork({ from: '0.9' })).rejects.toMatchObject({ code: 'STEP_NOT_FOUND' });
});

test.each(KINDS.map((kind) => [kind.name, kind]))(
  'a %s agent forks from each of its steps, and repeats only what follows',
  async (_, kind) => {
    const effects = tempFile('effects');
    process.env.CRASH_FOLDER = dirname(effects);
    const count = () => readFileSync(effects, 'utf8').split('\n').length - 1;
    const finish = async (run) => {
      for (let outcome = await run.outcome(); ; outcome = await run.outcome()) {
        if (outcome.status !== 'waiting') return outcome;
        await run.answer(outcome.pending[0].id, outcome.pending[0].question ? 'yes' : { approved: true });
      }
    };
    const app = await boot({ imports: [AppModule] }, { model: payer });
    const run = await app.agent(kind).start('job');
    await finish(run);

    for (const { id } of await run.steps()) {
      const before = count();
      const fork = await run.fork({ from: id });
      expect(await finish(fork)).toEqual({ status: 'finished', output: 'ddd' });
      const inherited = (await fork.steps()).filter(
        (step) =>
          step.inherited &&
          ['tool:pay', 'step:pay', 'node:pay', 'action'].some((name) => `${step.kind}:${step.name}`.startsWith(name)),
      );
      expect(count() - before).toBe(3 - inherited.length);
    }
  },
);
