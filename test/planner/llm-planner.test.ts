import { Agent, llmPlanner, MaxIterationsError, planner, textOf, Tool } from 'heddle';
import { executedPlan, mockModel } from 'heddle/testing';
import { z } from 'zod';
import { boot, calling, collect } from '../support/boot';

const plan = (...steps) => ({ json: { goal: 'The goal', steps } });
const review = (replan, reason = 'Fine') => ({ json: { reason, replan } });

async function start(strategy, script, options = {}) {
  @Agent({ strategy, systemPrompt: 'Be brief.', temperature: 0.3, ...options })
  class Worker {
    @Tool() look() {
      return 'seen';
    }
    @Tool({ approval: true }) pay() {
      return 'paid';
    }
  }
  const model = mockModel(script);
  const app = await boot({ agents: [Worker] }, { model });
  return { agent: app.agent(Worker), requests: model.requests };
}

describe('llmPlanner', () => {
  test('keeps the system prompt and parameters, uses tools in steps, and streams one final answer', async () => {
    const { agent, requests } = await start(llmPlanner(), [
      plan('One', 'Two'),
      calling('look'),
      'First',
      'Second',
      'The answer',
    ]);
    const events = await collect(agent.stream('The task'));
    expect(
      events
        .filter(({ type }) => type === 'textDelta')
        .map(({ text }) => text)
        .join(''),
    ).toBe('The answer');
    expect(executedPlan(events)).toEqual({ actions: ['One', 'Two'], goal: 'The goal' });
    for (const { messages, temperature } of requests) {
      expect([temperature, ...messages.slice(0, 2).map(textOf)]).toEqual([0.3, 'Be brief.', 'The task']);
    }
    expect(requests[0].lastText).toContain('- look');
    expect(requests[4].toolChoice).toBe('none');
    expect(requests[4].messages.map(textOf).join()).toMatch(/One[^]*seen,First[^]*Two,Second/);
  });

  test('answers at once if the plan has no steps, in the shape of "output"', async () => {
    const { agent, requests } = await start(llmPlanner(), [plan(), { json: { n: 4 } }], {
      output: z.object({ n: z.number() }),
    });
    expect(await agent.run('2 + 2')).toEqual({ n: 4 });
    expect(requests[1].messages.map(textOf)).toContain('2 + 2');
  });

  test('a critic reviews every step, the last too, and its reason leads to a new plan', async () => {
    const script = [
      plan('One', 'Two'),
      'a',
      review(false),
      'b',
      review(true, 'Too thin'),
      plan('Three'),
      'c',
      review(false),
      'Done',
    ];
    const { agent, requests } = await start(llmPlanner({ critic: true }), script);
    expect(executedPlan(await collect(agent.stream('Task'))).actions).toEqual(['One', 'Two', 'Three']);
    expect(requests[5].lastText).toMatch(/Too thin[^]*1\. One\n2\. Two/);
    expect(requests[8].messages.map(textOf).join()).not.toMatch(/Review|Too thin/);
  });

  test('assessPlan can ask for a new plan or end the work', async () => {
    const assessPlan = ({ state }) => (state.lastResult === 'bad' ? { replan: 'It was bad' } : 'done');
    const { agent, requests } = await start(llmPlanner({ assessPlan }), [
      plan('A', 'B'),
      'bad',
      plan('C', 'D'),
      'good',
      'Done',
    ]);
    expect(executedPlan(await collect(agent.stream('Task'))).actions).toEqual(['A', 'C']);
    expect(requests[2].lastText).toContain('It was bad');
  });

  test.each([
    ['a critic that is never content', (text) => (text.startsWith('Review') ? review(true) : 'Did it')],
    ['a step that calls tools for ever', () => calling('look')],
  ])('%s is stopped by maxIterations', async (_what, reply) => {
    const script = ({ lastText }) => (/Plan (it|only)/.test(lastText) ? plan('Again') : reply(lastText));
    const { agent } = await start(llmPlanner({ critic: true }), script, { maxIterations: 3 });
    await expect(agent.run('Task')).rejects.toThrow(MaxIterationsError);
  });

  test('pauses for approval in a step, and repeats no request', async () => {
    const script = [plan('One', 'Two'), 'a', review(false), calling('pay'), 'b', review(false), 'Done'];
    const { agent, requests } = await start(llmPlanner({ critic: true }), script);
    const run = await agent.start('Task');
    await run.answer((await run.outcome()).pending[0].id, { approved: true });
    expect(await run.outcome()).toEqual({ status: 'finished', output: 'Done' });
    expect(requests).toHaveLength(7);
    expect(requests[6].messages.map(textOf).filter((text) => text === 'Task')).toHaveLength(1);
  });
});

describe('a planner of your own', () => {
  const spelling = {
    initialState: () => ({ word: '' }),
    buildPlan: ({ input, state }) => ({ actions: [...input.slice(state.word.length)] }),
    executeStep: async (letter, { state }, ctx) => ({
      word: state.word + (letter === '?' ? await ctx.ask('Which?') : letter),
    }),
    assessPlan: ({ completed }) => (completed.length === 1 ? { replan: 'Just once' } : 'continue'),
    provideOutput: ({ state }) => state.word,
    idempotent: true,
  };

  test('runs in the same loop, and no finished phase runs again after a pause', async () => {
    const buildPlan = jest.fn(spelling.buildPlan);
    const run = await (await start(planner({ ...spelling, buildPlan }), [])).agent.start('ca?s');
    await run.answer((await run.outcome()).pending[0].id, 't');
    expect((await run.outcome()).output).toBe('cats');
    expect(buildPlan.mock.calls.map(([{ reason }]) => reason)).toEqual([undefined, 'Just once']);
  });

  test.each(['initialState', 'buildPlan', 'executeStep', 'assessPlan'])(
    'a wrong result from %s is named',
    async (phase) => {
      const { agent } = await start(planner({ ...spelling, [phase]: () => true }), []);
      await expect(agent.run('a')).rejects.toThrow(`${phase} of Worker returned true`);
    },
  );
});
