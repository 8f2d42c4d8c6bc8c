import type { Problem } from '../../test/planner/problems';

type State = Record<string, unknown>;

interface Open {
  readonly state: State;
  readonly key: string;
  readonly cost: number;
}

/**
 * The cost of the cheapest plan by textbook A*, with the number of unmet goal facts as its heuristic. It takes facts
 * and whole costs only, which lets its queue be an array of buckets.
 */
export function plainAStar({ state: start, actions, goal }: Problem): number {
  const wanted = Object.entries(goal.condition);
  const steps = actions.map(({ precondition = {}, belief, cost = 1 }) => {
    return { needs: Object.entries(precondition), belief, price: Number(cost) };
  });
  const unmet = (state: State) => wanted.filter(([name, value]) => state[name] !== value).length;
  const cheapest = new Map<string, number>();
  const buckets: Open[][] = [];
  const reach = (state: State, cost: number) => {
    const key = Object.values(state).join();
    if (cost >= (cheapest.get(key) ?? Infinity)) return;
    cheapest.set(key, cost);
    (buckets[cost + unmet(state)] ??= []).push({ state, key, cost });
  };

  reach(start, 0);
  for (let bound = 0; bound < buckets.length; bound++) {
    while (buckets[bound]?.length) {
      const { state, key, cost } = buckets[bound].pop()!;
      if (cost > cheapest.get(key)!) continue;
      if (unmet(state) === 0) return cost;
      for (const { needs, belief, price } of steps) {
        if (needs.every(([name, value]) => state[name] === value)) reach({ ...state, ...belief }, cost + price);
      }
    }
  }
  return Infinity;
}
