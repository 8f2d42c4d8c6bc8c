import { inspect } from 'node:util';
import {
  Action,
  Agent,
  dryRun,
  Goal,
  MaxIterationsError,
  NoPlanError,
  RunCancelledError,
  Strategy,
  Tool,
} from 'heddle';
import { executedPlan, mockModel } from 'heddle/testing';
import { boot, calling, collect, forever } from '../support/boot';

class World {
  a = false;
  b = false;
  c = false;
  n = 0;
  note = '';
  list = [];
  constructor(readonly input) {}
}

/** An agent from `{ method: [options, body] }`, which returns its final state. */
async function agentOf(actions, goals, options = {}) {
  @Agent({ state: World, ...options })
  class Planner {}
  const calls = [];
  for (const [name, [action, body]] of Object.entries(actions)) {
    Planner.prototype[name] = (...args) => (calls.push(name), body?.(...args));
    Action(action)(Planner.prototype, name);
  }
  for (const [name, goal] of Object.entries(goals)) {
    Planner.prototype[name] = (state) => ({ goal: name, ...state });
    Goal(goal)(Planner.prototype, name);
  }
  const app = await boot({ agents: [Planner] });
  const events = (runOptions) => collect(app.agent(Planner).stream('in', runOptions));
  const plans = async () => (await events()).filter(({ plan }) => plan).map(({ plan }) => plan.actions);
  return { app, agent: app.agent(Planner), calls, events, plans };
}

const first = { belief: { a: true } };
const second = { precondition: { a: true }, belief: { b: true } };
const third = { precondition: { b: true }, belief: { c: true } };
const wantA = { done: { condition: { a: true } } };
const wantB = { done: { condition: { b: true } } };
const fail = () => Promise.reject(new Error('Broken'));

describe('the loop', () => {
  test('plans once while beliefs hold, with an event for each phase', async () => {
    const { events } = await agentOf({ first: [{ ...first, description: 'Start' }], second: [second] }, wantB);
    const all = (await events()).filter(({ type }) => /^(plan|step)/.test(type));
    const step = [
      'stepExecutionStarting',
      'stepExecutionCompleted',
      'planCompletionEvaluationStarting',
      'planCompletionEvaluationCompleted',
    ];
    expect(all.map(({ type }) => type)).toEqual(['planCreationStarting', 'planCreationCompleted', ...step, ...step]);
    expect(all[1].plan).toEqual({ actions: ['first', 'second'], cost: 2, goal: 'done' });
    expect(all.slice(2, 4)).toMatchObject([{ action: 'first', description: 'Start' }, { changed: ['a'] }]);
  });

  test('keeps the plan when an action also changes something that does not matter', async () => {
    const actions = {
      first: [first, () => ({ a: true, note: 'x' })],
      second: [{ ...second, precondition: (s) => s.a }],
    };
    expect(await (await agentOf(actions, wantB)).plans()).toEqual([['first', 'second']]);
  });

  test.each([
    ['a fact', { precondition: { a: true, note: '' } }],
    ['a function', { precondition: (s) => s.a && !s.note }],
    ['a cost', { cost: (s) => (s.note ? 9 : 1) }],
  ])('plans again when a surprise matters to %s', async (_what, twist) => {
    const actions = {
      first: [first, () => ({ a: true, note: 'x' })],
      second: [{ ...second, ...twist }],
      dear: [{ ...second, cost: 5 }],
    };
    expect(await (await agentOf(actions, wantB)).plans()).toEqual([['first', 'second'], ['dear']]);
  });

  test('gives an action a state that prints with its values', async () => {
    let printed;
    const { agent } = await agentOf({ first: [first, (state) => void (printed = inspect(state))] }, wantA);
    await agent.run('in');
    expect(printed).toMatch(/^World \{\s+input: 'in',\s+a: false/);
  });

  test('stops as soon as the goal holds', async () => {
    const { agent, calls } = await agentOf({ first: [first, () => ({ a: false, b: true })], second: [second] }, wantB);
    await agent.run('in');
    expect(calls).toEqual(['first']);
  });

  test('what an action changes in place counts, and concurrent runs share nothing', async () => {
    const { agent } = await agentOf(
      { first: [first, (state) => void state.list.push(structuredClone(state).input)] },
      wantA,
    );
    expect(await Promise.all([agent.run('x'), agent.run('y')])).toMatchObject([
      { a: true, list: ['x'] },
      { list: ['y'] },
    ]);
  });

  test('maxIterations is checked before the step', async () => {
    const { agent, calls } = await agentOf({ first: [first], second: [second] }, wantB, { maxIterations: 1 });
    await expect(agent.run('in')).rejects.toThrow(MaxIterationsError);
    expect(calls).toEqual(['first']);
    await (await agentOf({ first: [first], second: [second] }, wantB, { maxIterations: 2 })).agent.run('in');
  });

  test('a result that is not fields ends the run', async () => {
    const { agent } = await agentOf({ first: [first, () => true], other: [first] }, wantA);
    await expect(agent.run('in')).rejects.toThrow('Planner.first returned true');
  });

  test('timers run during a long search, and an abort ends it', async () => {
    const { agent } = await agentOf({ count: [{ belief: (s) => ({ n: s.n + 1 }) }] }, wantA, {
      search: { timeoutMs: 50_000 },
    });
    await expect(agent.run('in', { signal: AbortSignal.timeout(30) })).rejects.toThrow(RunCancelledError);
  });
});

describe('an action that lets the run down', () => {
  afterEach(() => jest.restoreAllMocks());

  test.each([
    ['throws', first, fail],
    ['changes nothing', first, () => ({})],
    ['times out', { ...first, timeoutMs: 5 }, forever],
  ])('is set aside if it %s', async (_how, options, body) => {
    const { agent, calls } = await agentOf({ cheap: [options, body], dear: [{ ...first, cost: 2 }] }, wantA);
    await agent.run('in');
    expect(calls).toEqual(['cheap', 'dear']);
  });

  test('ends the run with the reason if it was the only way, and a retry gives it another chance', async () => {
    const body = jest.fn().mockImplementationOnce(fail).mockImplementationOnce(fail);
    const { agent, calls } = await agentOf({ first: [first], second: [second, body] }, wantB);
    const run = await agent.start('in');
    const { error } = await run.outcome();
    expect(error).toBeInstanceOf(NoPlanError);
    expect(error).toMatchObject({
      setAside: [{ action: 'second', why: 'threw "Broken"' }],
      cause: { message: 'Broken' },
    });
    expect(error.message).toMatch(/^Planner has no way left: "second" threw "Broken"[^]*nothing provides b = true/);
    await run.retry();
    expect((await run.outcome()).status).toBe('failed');
    await run.retry();
    expect((await run.outcome()).status).toBe('finished');
    expect(calls).toEqual(['first', 'second', 'second', 'second']);
  });

  test.each([
    ['goes in a circle', () => ({ a: false }), 2],
    ['only counts its tries', (state) => ({ a: false, n: state.n + 1 }), 3],
  ])('a review that always rejects is stopped when the run %s', async (_how, review, tries) => {
    const { agent, calls } = await agentOf({ draft: [first], review: [second, review] }, wantB);
    await expect(agent.run('in')).rejects.toThrow(/"review" made no progress/);
    expect(calls.filter((name) => name === 'review')).toHaveLength(tries);
  });

  const logged = (state) => ({ list: [...state.list, 'tried'] });

  test.each([
    ['returns only other fields', first, logged],
    ['returns the failure beside a log', first, (state) => ({ ...logged(state), a: false })],
    ['returns part of its belief', { belief: { a: true, b: true } }, () => ({ b: true })],
    ['ends in another status', { belief: { note: 'paid' } }, () => ({ note: 'declined' })],
    ['ends in another value of an enum', { belief: { n: 1 } }, () => ({ n: 2 })],
    ['fills a field that it was to clear', { belief: { note: null } }, (s) => ({ note: `${s.note}declined` })],
    ['adds to a list, but not what it believed', { belief: { list: ['paid'] } }, logged],
    ['returns a record of failure', { belief: { note: { ok: true } } }, (s) => ({ note: { ok: false, was: s.note } })],
    ['assigns the failure in place', first, (state) => void (state.a = false)],
  ])('is not started again if it %s', async (_how, options, body) => {
    jest.spyOn(process, 'emitWarning').mockImplementation();
    const { agent, calls } = await agentOf({ pay: [options, body] }, { done: { condition: options.belief } });
    await expect(agent.run('in')).rejects.toThrow('"pay" made no progress');
    expect(calls).toEqual(['pay']);
  });

  test.each([
    [{ idempotent: true }, 3],
    [{ maxMisses: 2 }, 2],
  ])('is tried again with %j', async (consent, tries) => {
    const { agent, calls } = await agentOf(
      { poll: [{ ...first, ...consent }, (s) => ({ a: false, n: s.n + 1 })] },
      wantA,
    );
    await expect(agent.run('in')).rejects.toThrow(`made no progress in ${tries} tries`);
    expect(calls).toHaveLength(tries);
  });

  test.each([
    ['leaves it out', logged, ['Planner.pay returned fields but not a, so its belief counts as failed.']],
    ['returns it unchanged', () => ({ a: false, note: 'declined' }), []],
    ['undoes its own precondition', () => ({ c: true }), []],
  ])('is told of a believed field only if it may have forgotten it: %s', async (_how, body, warnings) => {
    const warn = jest.spyOn(process, 'emitWarning').mockImplementation();
    const pay = [{ ...first, precondition: { c: false } }, body];
    const { agent, calls } = await agentOf({ pay, other: [{ ...first, cost: 2 }] }, wantA);
    await agent.run('in');
    expect(calls).toEqual(['pay', 'other']);
    expect(warn.mock.calls.map(([message]) => message)).toEqual(warnings);
  });

  test('is kept if its belief held only a placeholder for its result', async () => {
    let drafts = 0;
    const draft = [{ belief: { note: 'some text' } }, () => ({ note: `Draft ${++drafts}` })];
    const review = [{ ...first, precondition: (s) => s.note !== '' }, () => (drafts < 2 ? { note: '' } : undefined)];
    expect(await (await agentOf({ draft, review }, wantA)).agent.run('in')).toMatchObject({ note: 'Draft 2' });
  });

  test.each([
    [{ n: 5 }, (s) => ({ n: s.n + 1 })],
    [{ list: [0, 1, 2] }, (s) => ({ list: [...s.list, s.list.length] })],
  ])('is kept while it gets nearer to %j', async (belief, body) => {
    const { agent } = await agentOf({ work: [{ belief }, body] }, { done: { condition: belief } });
    expect(await agent.run('in')).toMatchObject(belief);
  });

  test('is kept while it makes slower progress than believed', async () => {
    const fill = [{ belief: (s) => ({ n: s.n + 5 }) }, (s) => ({ n: s.n + 1 })];
    const { agent } = await agentOf({ fill }, { full: { condition: (s) => s.n >= 10 } });
    expect(await agent.run('in')).toMatchObject({ n: 10 });
  });
});

describe('several goals', () => {
  const chain = { first: [first], second: [second], third: [third] };
  const goals = (...values) =>
    Object.fromEntries(
      ['a', 'b', 'c'].map((fact, i) => [`${fact}Goal`, { condition: { [fact]: true }, value: values[i] }]),
    );

  test.each([
    [[], 'aGoal'],
    [[0, 5, 5.5], 'bGoal'],
    [[0, 0, (state) => state.input.length * 2], 'cGoal'],
    [[1, 2, 3], 'aGoal'],
    [[-9, 0.1, 1.1], 'bGoal'],
  ])('with values %j the best net of cost, or else the first, is %s', async (values, goal) => {
    expect(await (await agentOf(chain, goals(...values))).agent.run('in')).toMatchObject({ goal });
  });

  test('a run reaches the goal that it asks for, past those on the way', async () => {
    const { app, agent, events } = await agentOf(chain, goals(9));
    expect(executedPlan(await events({ goal: 'cGoal' }))).toEqual({
      actions: ['first', 'second', 'third'],
      goal: 'cGoal',
    });
    expect((await dryRun(app, 'Planner', 'in', { goal: 'bGoal' })).cost).toBe(2);
    await expect(agent.run('in', { goal: 'd' })).rejects.toThrow('Ask for one of: aGoal, bGoal, cGoal');
  });

  test('the goal asked for is not passed on to a sub-agent', async () => {
    @Agent({ state: World })
    class Inner {
      @Goal({ condition: {} }) idle() {
        return 'idle';
      }
    }
    @Agent({ state: World })
    class Outer {
      @Goal({ condition: {} }) other(_state, ctx) {
        return ctx.runAgent(Inner, 'in');
      }
    }
    expect(await (await boot({ agents: [Inner, Outer] })).agent(Outer).run('in', { goal: 'other' })).toBe('idle');
  });

  test('an agent of another kind refuses a goal', async () => {
    @Agent()
    class Echo {
      @Strategy() go(input) {
        return input;
      }
    }
    await expect((await boot({ agents: [Echo] })).agent(Echo).run('in', { goal: 'any' })).rejects.toThrow(/no goals/);
  });
});

test('an action streams, and pauses for the approval of a tool', async () => {
  const paid = jest.fn();
  @Agent({ state: World })
  class Payer {
    @Tool({ approval: true }) pay() {
      paid();
    }

    @Action({ belief: { a: true }, idempotent: true })
    async settle(_state, ctx) {
      const results = await ctx.executeTools((await ctx.requestLLM('Pay')).toolCalls);
      return { a: true, note: (await ctx.sendToolResults(results)).text };
    }

    @Goal({ condition: { a: true } }) done(state) {
      return state.note;
    }
  }
  const app = await boot({ agents: [Payer] }, { model: mockModel([calling('pay'), 'All paid']) });
  const run = await app.agent(Payer).start('in');
  const { pending } = await run.outcome();
  expect(paid).not.toHaveBeenCalled();
  await run.answer(pending[0].id, { approved: true });
  const events = await collect(run.events());
  expect(events.filter(({ type }) => type === 'textDelta').map(({ text }) => text)).toEqual(['All', ' paid']);
  expect(events.filter(({ type }) => type.startsWith('planCreation'))).toEqual([]);
  expect(await run.outcome()).toMatchObject({ output: 'All paid' });
});
