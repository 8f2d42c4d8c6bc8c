import { goapPlan, NoPlanError, planToMermaid } from 'heddle';
import { expectPlan } from 'heddle/testing';
import { asFunctions, blocks, gripper, logistics, prerequisites, range, rollingPatch } from './problems';

const plan = (state, actions, condition, rest = {}) => goapPlan({ state, actions, goal: { condition }, ...rest });
const count = { name: 'count', belief: (state) => ({ n: state.n + 1 }) };

function failure(run) {
  try {
    run();
  } catch (error) {
    return error;
  }
  throw new Error('It found a plan');
}

describe('optimal plans, within a number of states that blind search would far exceed', () => {
  test.each([
    ['64 prerequisites', prerequisites(64), 65, 200],
    ['640 prerequisites', prerequisites(640), 641, 2000],
    ['free prerequisites', prerequisites(64, 0), 1, 200],
    ['prerequisites at a tenth each', prerequisites(64, 0.1), 7.4, 200],
    ['prerequisites written as functions', asFunctions(prerequisites(64)), 65, 500],
    ['prerequisites, partly functions', asFunctions(prerequisites(64), 7), 65, 500],
    ['a rolling patch of 40 services', rollingPatch(40), 120, 300],
    ['Gripper with 8 balls', gripper(8), 23, 12_000],
    ['eight blocks', blocks(['adgb', 'hcfe'], ['abcdefgh']), 24, 10_000],
    ['logistics', logistics(4, 8), 60, 20_000],
  ])('%s', (_name, problem, cost, maxStates) => {
    expect(goapPlan({ ...problem, limits: { maxStates } }).cost).toBe(cost);
  });

  test('prerequisites beside a counter that has no end', () => {
    const { state, actions } = prerequisites(40);
    const buy = { name: 'buy', precondition: (s) => s.n >= 3, belief: (s) => ({ n: s.n - 3, bought: true }) };
    const limits = { maxStates: 20_000 };
    expect(plan({ ...state, n: 0 }, [...actions, count, buy], { done: true, bought: true }, { limits }).cost).toBe(45);
  });

  test('pruned orderings still come out in declaration order', () => {
    const problem = rollingPatch(20);
    expect(goapPlan(problem).actions).toEqual(problem.actions.map(({ name }) => name));
  });
});

describe('states', () => {
  test('a goal that holds needs no actions', () => {
    expect(plan({ n: 1 }, [count], { n: 1 })).toEqual({ actions: [], cost: 0 });
  });

  test('counters go far past the width that they are packed in', () => {
    const actions = [count, { name: 'mark', precondition: { n: 300 }, belief: { m: 1 } }];
    expect(plan({ n: 0, m: 0 }, actions, (state) => state.m === 1 && state.n === 33_000).cost).toBe(33_001);
  });

  test('they compare by structure, so a cycle through fresh objects is seen to be one', () => {
    const actions = [
      { name: 'turn', belief: ({ pair }) => ({ pair: [pair[1], pair[0]] }) },
      { name: 'add', belief: ({ seen, pair }) => ({ seen: new Set([...seen, pair[0].id]) }) },
    ];
    const state = { pair: [{ id: 1, at: new Date(0) }, { id: 2 }], seen: new Set() };
    expect(plan(state, actions, { seen: new Set([2, 1]) }).actions).toEqual(['add', 'turn', 'add']);
    expect(failure(() => plan(state, actions, (s) => s.seen.size === 3)).reason).toBe('impossible');
    expect(Object.isFrozen(state.pair)).toBe(false);
  });

  test('values of different types differ', () => {
    const actions = [
      { name: 'text', belief: { v: '1' } },
      { name: 'truth', belief: { v: true } },
      { name: 'one', belief: { v: 1 } },
    ];
    expect(plan({ v: NaN }, actions, { v: 1 }).actions).toEqual(['one']);
  });

  test('functions see getters and methods, and beliefs may add fields', () => {
    class Tank {
      n = 0;
      get full() {
        return this.n === 2;
      }
    }
    const actions = [
      count,
      { name: 'seal', precondition: (tank) => tank.full, belief: (tank) => ({ [`seal${tank.n}`]: true }) },
    ];
    expect(plan(new Tank(), actions, (tank) => tank.seal2).actions).toEqual(['count', 'count', 'seal']);
  });
});

describe('when there is no plan', () => {
  const brew = { name: 'brew', precondition: { beans: true }, belief: { coffee: true } };

  test('the error names the fact that nothing provides', () => {
    const error = failure(() => plan({ beans: false, coffee: false }, [brew], { coffee: true }));
    expect(error).toBeInstanceOf(NoPlanError);
    expect(error).toMatchObject({ code: 'NO_PLAN', reason: 'impossible', missing: [{ fact: 'beans', value: true }] });
    expect(error.message).toBe('The goal is impossible to reach: nothing provides beans = true, which "brew" needs.');
  });

  test('it does so with functions among the actions too', () => {
    const actions = [brew, { ...count, precondition: (state) => state.n < 5 }];
    expect(failure(() => plan({ n: 0 }, actions, { coffee: true })).missing).toEqual([{ fact: 'beans', value: true }]);
  });

  test('it shows actions that wait for each other, and goals that exclude each other', () => {
    const sell = { name: 'sell', precondition: { coffee: true }, belief: { beans: true } };
    expect(failure(() => plan({}, [brew, sell], { coffee: true })).message).toMatch(
      /"sell", which provides it, can never run/,
    );
    const seesaw = [
      { name: 'a', belief: { a: true, b: false } },
      { name: 'b', belief: { a: false, b: true } },
    ];
    expect(failure(() => plan({}, seesaw, { a: true, b: true })).message).toMatch(/no order of the actions/);
  });

  test.each([
    ['maxStates', 5000],
    ['maxBytes', 1e6],
    ['timeoutMs', 20],
  ])('an endless search gives up at %s', (limit, value) => {
    const error = failure(() => plan({ n: 0 }, [count], { n: -1 }, { limits: { [limit]: value } }));
    expect(error).toMatchObject({ reason: 'gave-up', limit });
    expect(error.message).toContain(`${limit} = ${value}`);
  });

  test('an abort stops the search', () => {
    const controller = new AbortController();
    const condition = (state) => state.n === 50 && (controller.abort(new Error('Enough')), false);
    expect(() => plan({ n: 0 }, [count], condition, { signal: controller.signal })).toThrow('Enough');
  });

  test('a heuristic rescues a search that gave up, and the plan says that it is unproven', () => {
    const actions = ['x', 'y', 'z'].map((axis) => ({ name: axis, belief: (state) => ({ [axis]: state[axis] + 1 }) }));
    const heuristic = (state) => ['x', 'y', 'z'].reduce((sum, axis) => sum + Math.abs(100 - state[axis]), 0);
    const goal = { condition: { x: 100, y: 100, z: 100 }, heuristic };
    const found = goapPlan({ state: { x: 0, y: 0, z: 0 }, actions, goal, limits: { maxStates: 3000 } });
    expect(found).toMatchObject({ cost: 300, unproven: true });
  });
});

test.each([
  [[count, count], /'count': the name is a duplicate/],
  [[{ ...count, cost: -1 }], /the cost is -1/],
  [[{ ...count, cost: NaN }], /the cost is NaN/],
  [[{ ...count, cost: () => Infinity }], /cost of "count" returned Infinity/],
  [[{ name: 'idle' }], /the belief is undefined/],
  [[{ name: 'late', belief: async () => ({ n: 2 }) }], /belief of "late" returned Promise/],
  [[{ ...count, precondition: async () => false }], /condition of "count" is async/],
  [[{ name: 'edit', belief: (state) => (state.list.push(1), {}) }], /belief of "edit" threw.*frozen/],
  [[{ name: 'evil', belief: JSON.parse('{"__proto__":{"n":2}}') }], /"__proto__"/],
])('a faulty definition is refused with its name (%#)', (actions, message) => {
  expect(() => plan({ n: 0, list: [] }, actions, { n: 2 })).toThrow(message);
});

test('a plan is drawn as Mermaid, and its text stays text', () => {
  expect(planToMermaid({ actions: ['boil', 'say "hi"]\nclick <b>'], goal: 'serve', cost: 2 })).toBe(
    [
      'flowchart TD',
      '  start((start))',
      '  start --> step1["boil"]',
      '  step1 --> step2["say #34;hi#34;#93; click #60;b#62;"]',
      '  step2 --> goal(["serve (cost 2)"])',
    ].join('\n'),
  );
});

test('each assertion on a plan fails with the plan in its message', () => {
  const subject = expectPlan({ actions: range(3).map(String), cost: 3, goal: 'end' });
  subject.toBe('0', '1', '2').toInclude('0', '2').toAvoid('3').toCost(3).toReach('end');
  for (const [method, ...args] of [
    ['toBe', '0', '1'],
    ['toInclude', '2', '0'],
    ['toAvoid', '1'],
    ['toCost', 2],
    ['toReach', 'x'],
  ]) {
    expect(() => subject[method](...args)).toThrow('but it is 0 -> 1 -> 2, for the goal end, at cost 3.');
  }
});
