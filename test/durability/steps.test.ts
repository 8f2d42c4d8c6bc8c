import { Agent, planner, RunContext, Strategy, tool } from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, calling, forever, gate } from '../support/boot';

const outline = (steps) =>
  steps.map(({ depth, kind, name, status }) => `${'  '.repeat(depth)}${kind} ${name} ${status}`);
const find = tool({ name: 'find', execute: ({ id }) => `order ${id}` });
const refund = tool({ name: 'refund', approval: true, execute: () => Promise.reject(new Error('No funds')) });

test('a run lists its steps with their timing, usage, values and errors', async () => {
  @Agent({ tools: [find] })
  class Clerk {}
  @Agent({ tools: [Clerk, refund] })
  class Desk {}
  const usage = { inputTokens: 10 };
  const model = mockModel([
    {
      toolCalls: [
        { name: 'Clerk', args: { input: 'Find 7' } },
        { name: 'refund', args: { cents: 5 } },
      ],
      usage,
    },
    { ...calling('find', { id: 7 }), usage },
    'Found.',
    'Sorry.',
  ]);
  const app = await boot({ agents: [Desk, Clerk] }, { model });
  const run = await app.agent(Desk).start('Refund 7');
  const { pending } = await run.outcome();
  expect((await run.steps()).slice(-2)).toMatchObject([
    { kind: 'tool', status: 'waiting', input: { cents: 5 } },
    { kind: 'approval', status: 'waiting', input: pending[0] },
  ]);

  await run.answer(pending[0].id, { approved: true });
  await run.outcome();
  const steps = await run.steps();
  expect(outline(steps)).toEqual([
    'agent Desk finished',
    '  model mock finished',
    '  tool Clerk finished',
    '    agent Clerk finished',
    '      model mock finished',
    '      tool find finished',
    '      model mock finished',
    '  tool refund failed',
    '    approval refund finished',
    '  model mock finished',
  ]);
  expect(steps[0]).toMatchObject({ id: '0', input: 'Refund 7', value: 'Sorry.', usage: { inputTokens: 20 } });
  expect(steps[5]).toMatchObject({ parentId: steps[3].id, input: { id: 7 }, value: 'order 7' });
  expect(steps[7].error.message).toBe('refund failed: No funds');
  expect(steps[8].value).toEqual({ approved: true });
  for (const step of steps) expect(step.endedAt).toBeGreaterThanOrEqual(step.startedAt);
});

test('a request under way is running, and stopped once the run is cancelled', async () => {
  const { opened, open } = gate();
  @Agent()
  class Slow {
    @Strategy()
    async go(_, ctx: RunContext) {
      await ctx.step('date', () => new Date(5));
      await ctx.requestLLM('Hi');
    }
  }
  const app = await boot({ agents: [Slow] }, { model: mockModel(() => (open(), forever())) });
  const run = await app.agent(Slow).start('');
  await opened;
  expect((await run.steps()).slice(2)).toMatchObject([{ value: new Date(5) }, { kind: 'model', status: 'running' }]);
  await run.cancel();
  expect((await run.steps()).map(({ status }) => status)).toEqual(['stopped', 'stopped', 'finished', 'stopped']);
});

test("a planner's steps are named after its actions, through a change of plan", async () => {
  const strategy = planner({
    initialState: () => ({}),
    buildPlan: ({ reason }) => ({ actions: reason ? ['light stove', 'pour'] : ['boil', 'never reached'] }),
    executeStep() {},
    assessPlan: ({ completed }) => (completed.length === 1 ? { replan: 'the kettle broke' } : 'continue'),
    provideOutput: () => 'Tea',
  });
  @Agent({ strategy })
  class Cook {}
  const run = await (await boot({ agents: [Cook] })).agent(Cook).start('Tea');
  await run.outcome();
  const actions = (await run.steps()).filter(({ kind }) => kind === 'action');
  expect(actions.map(({ name }) => name)).toEqual(['boil', 'light stove', 'pour']);
});
