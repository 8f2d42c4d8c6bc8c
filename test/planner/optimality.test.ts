import fc from 'fast-check';
import { goapPlan, NoPlanError } from 'heddle';
import { asFunctions, range } from './problems';

const VALUES = [
  [false, true],
  [false, true],
  ['x', 'y', 'z'],
  [0, 1, 2],
  [false, true],
  [false, true],
  [false, true],
];
const RUNS = Number(process.env.PLANNER_RUNS ?? 1200);

const facts = (minLength, maxLength) =>
  fc
    .array(fc.tuple(fc.nat(VALUES.length - 1), fc.nat(5)), { minLength, maxLength })
    .map((pairs) => Object.fromEntries(pairs.map(([id, pick]) => [`v${id}`, VALUES[id][pick % VALUES[id].length]])));

const problems = (costs) =>
  fc
    .record({
      actions: fc.array(
        fc.record({ precondition: facts(0, 2), belief: facts(1, 2), cost: fc.constantFrom(...costs) }),
        {
          minLength: 8,
          maxLength: 22,
        },
      ),
      condition: facts(2, 6),
    })
    .map(({ actions, condition }) => ({
      state: Object.fromEntries(VALUES.map(([first], id) => [`v${id}`, first])),
      actions: actions.map((action, index) => ({ name: `a${index}`, ...action })),
      goal: { condition },
    }));

const meets = (state, condition) =>
  typeof condition === 'function'
    ? condition(state)
    : Object.keys(condition).every((key) => state[key] === condition[key]);
const given = (part, state) => (typeof part === 'function' ? part(state) : part);

/** Least cost (in exact tenths), then fewest free steps, then first in declaration order. */
function compare(a, b) {
  const fork = a.path.findIndex((step, index) => step !== b.path[index]);
  return a.tenths - b.tenths || a.free - b.free || (fork < 0 ? 0 : a.path[fork] - b.path[fork]);
}

/** Keeps the best way to every reachable state, until nothing improves. */
function exhaustive({ state, actions, goal }) {
  const queue = [{ state, tenths: 0, free: 0, path: [] }];
  const best = new Map([[Object.values(state).join(), queue[0]]]);
  for (const way of queue) {
    if (best.get(Object.values(way.state).join()) !== way) continue;
    actions.forEach((action, index) => {
      if (!meets(way.state, action.precondition)) return;
      const cost = Math.round(given(action.cost, way.state) * 10);
      const next = {
        state: { ...way.state, ...given(action.belief, way.state) },
        tenths: way.tenths + cost,
        free: way.free + (cost === 0 ? 1 : 0),
        path: [...way.path, index],
      };
      const key = Object.values(next.state).join();
      if (best.has(key) && compare(best.get(key), next) <= 0) return;
      best.set(key, next);
      queue.push(next);
    });
  }
  const [winner] = [...best.values()].filter((way) => meets(way.state, goal.condition)).sort(compare);
  return winner ? { actions: winner.path.map((index) => actions[index].name), cost: winner.tenths / 10 } : 'impossible';
}

function planned(problem) {
  try {
    return goapPlan(problem);
  } catch (error) {
    if (error instanceof NoPlanError) return error.reason;
    throw error;
  }
}

function agrees(arbitrary, numRuns = RUNS) {
  const property = fc.property(arbitrary, (problem) => expect(planned(problem)).toEqual(exhaustive(problem)));
  fc.assert(property, { seed: 4, numRuns });
}

const MIXED_COSTS = [0, 0.1, 0.2, 0.3, 1, 2.5];

describe('goapPlan returns the very plan that exhaustive search picks', () => {
  test('with equal costs, where ties abound', () => agrees(problems([1]), RUNS / 4));
  test('with fractional and zero costs', () => agrees(problems(MIXED_COSTS), RUNS / 4));
  test('when most or all actions are free', () => agrees(fc.oneof(problems([0, 0, 1]), problems([0])), RUNS / 4));

  test('when some actions are functions', () => {
    const mixed = fc.tuple(problems(MIXED_COSTS), fc.integer({ min: 1, max: 5 }));
    agrees(
      mixed.map(([problem, nth]) => asFunctions(problem, nth)),
      RUNS / 8,
    );
  });

  test('when preconditions, beliefs, costs and the goal each depend on the state', () => {
    const twists = [
      { cost: (state) => state.v3 / 10 },
      { precondition: (state) => state.v0 || state.v2 === 'y' },
      { belief: (state) => ({ v3: (state.v3 + 1) % 3, v1: !state.v1 }) },
    ];
    const twisted = fc
      .tuple(problems(MIXED_COSTS), fc.subarray(range(3)), fc.boolean())
      .map(([problem, used, either]) => ({
        ...problem,
        actions: problem.actions.map((action, index) => ({ ...action, ...(used.includes(index) && twists[index]) })),
        goal: either ? { condition: (s) => meets(s, problem.goal.condition) || (s.v3 === 2 && s.v4) } : problem.goal,
      }));
    agrees(twisted, RUNS / 8);

    // Too many states to list, so these are only solved once the planner has worked out what each function reads.
    const noise = range(30).map((id) => ({ name: `n${id}`, belief: (s) => ({ [`n${id}`]: !s[`n${id}`] }), cost: 0 }));
    const crowded = fc.property(twisted, (problem) =>
      expect(planned({ ...problem, actions: [...noise, ...problem.actions], limits: { maxStates: 900 } })).toEqual(
        exhaustive(problem),
      ),
    );
    fc.assert(crowded, { seed: 4, numRuns: RUNS / 12 });
  });

  test('when a counter has no end', () => {
    const withCounter = (problem, most, noise) => ({
      ...problem,
      state: { ...problem.state, n: 0 },
      actions: [
        ...range(noise).map((id) => ({ name: `n${id}`, belief: { [`n${id}`]: true }, cost: 0 })),
        { name: 'earn', precondition: (s) => s.n < most, belief: (s) => ({ n: s.n + 1 }), cost: 1 },
        { ...problem.actions[0], precondition: (s) => s.n >= 2 },
        ...problem.actions.slice(1),
      ],
    });
    const property = fc.property(problems(MIXED_COSTS), (problem) => {
      const best = exhaustive(withCounter(problem, 3, 0));
      fc.pre(best !== 'impossible');
      expect(planned({ ...withCounter(problem, Infinity, 30), limits: { maxStates: 20_000 } })).toEqual(best);
    });
    fc.assert(property, { seed: 4, numRuns: RUNS / 24 });
  });

  test('whatever the heuristic claims', () => {
    const misled = problems(MIXED_COSTS).map((problem) => ({
      ...problem,
      goal: { ...problem.goal, heuristic: (state) => (state.v0 ? 100 : state.v3 * 7) },
    }));
    agrees(misled, RUNS / 12);
  });
});
