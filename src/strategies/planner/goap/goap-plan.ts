import { checkProblem } from './check-problem';
import { NoPlanError } from './no-plan-error';
import type { Plan, PlanProblem } from './problem';
import { search } from './search';
import { runAtOnce } from './slices';

/** Finds the cheapest sequence of actions that takes `state` to the goal, or throws `NoPlanError`. */
export function goapPlan<State extends object>(problem: PlanProblem<State>): Plan {
  const untyped = problem as unknown as PlanProblem;
  checkProblem(untyped);
  const result = runAtOnce(search(untyped));
  if (result instanceof NoPlanError) throw result;
  return result;
}
