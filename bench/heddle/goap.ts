import assert from 'node:assert/strict';
import { goapPlan } from 'heddle';
import { gripper, logistics, prerequisites, type Problem, rollingPatch } from '../../test/planner/problems';
import { plainAStar } from './plain-a-star';
import { type Params, range } from './setup';

/** Actions of which each needs the one before. */
function chain(length: number): Problem {
  return {
    state: Object.fromEntries(range(length + 1).map((index) => [`f${index}`, index === 0])),
    actions: range(length).map((index) => {
      return { name: `a${index}`, precondition: { [`f${index}`]: true }, belief: { [`f${index + 1}`]: true } };
    }),
    goal: { condition: { [`f${length}`]: true } },
  };
}

/** Each with the cost of its cheapest plan. */
const PROBLEMS = {
  chain: (size: number) => ({ problem: chain(size), cost: size }),
  gripper: (size: number) => ({ problem: gripper(size), cost: 3 * size - 1 }),
  logistics: (size: number) => ({ problem: logistics(2, size), cost: plainAStar(logistics(2, size)) }),
  prerequisites: (size: number) => ({ problem: prerequisites(size), cost: size + 1 }),
  rollingPatch: (size: number) => ({ problem: rollingPatch(size), cost: 3 * size }),
};

type GoapParams = Params & { readonly kind: keyof typeof PROBLEMS };

export function plan({ kind, size }: GoapParams) {
  const { problem, cost } = PROBLEMS[kind](size);
  return { run: () => assert.equal(goapPlan(problem).cost, cost) };
}

export function planPlainly({ kind, size }: GoapParams) {
  const { problem, cost } = PROBLEMS[kind](size);
  return { run: () => assert.equal(plainAStar(problem), cost) };
}

/** States generated in a second of CPU time, counting three counters up to `size` with actions that are functions. */
export function generationRate({ size }: Params) {
  let generated = 0;
  const actions = ['x', 'y', 'z'].map((name) => ({
    name,
    belief(state: Record<string, number>) {
      generated++;
      return { [name]: state[name] + 1 };
    },
  }));
  const condition = ({ x, y, z }: Record<string, number>) => x === size && y === size && z === size;
  return {
    sample() {
      generated = 0;
      const began = process.cpuUsage();
      assert.equal(
        goapPlan<Record<string, number>>({ state: { x: 0, y: 0, z: 0 }, actions, goal: { condition } }).cost,
        3 * size,
      );
      const { user, system } = process.cpuUsage(began);
      return generated / ((user + system) / 1e6);
    },
  };
}
