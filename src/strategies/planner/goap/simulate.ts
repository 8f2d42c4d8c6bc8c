import { withFields } from '../state-changes';
import { cheaper } from './cost';
import { beliefOf, costOf, satisfies } from './evaluate';
import type { Fields, PlanAction, PlanGoal } from './problem';

/** Whether the rest of a plan still reaches the goal from the real state, at no more than its believed cost. */
export function stillHolds(rest: readonly PlanAction[], goal: PlanGoal, real: Fields, believed: Fields): boolean {
  const cost = simulate(rest, goal, real);
  return cost < Infinity && !cheaper(simulate(rest, goal, believed), cost);
}

/** What a plan is believed to cost: infinitely much if it cannot run, or does not end at the goal. */
export function simulate(actions: readonly PlanAction[], goal: PlanGoal, start: Fields): number {
  let state = start;
  let cost = 0;
  for (const action of actions) {
    if (!satisfies(state, action.precondition, action)) return Infinity;
    cost += costOf(action, state);
    state = withFields(state, beliefOf(action, state));
  }
  return satisfies(state, goal.condition, goal) ? cost : Infinity;
}
