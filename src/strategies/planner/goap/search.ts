import { frozenState } from '../state-changes';
import { bestFirst, pathTo } from './best-first';
import { breakTies } from './break-ties';
import { Budget, LimitReached } from './budget';
import { tidy } from './cost';
import { numberOf } from './evaluate';
import { gaveUp, impossible } from './explain';
import { ground, type Definitions } from './ground';
import { NoPlanError } from './no-plan-error';
import type { Edge } from './node';
import type { Fields, Plan, PlanProblem, Sliced } from './problem';
import { keepRelevant, markReachable } from './prune';
import { simulate } from './simulate';
import { StateGraph } from './state-graph';
import { hasFunction, Task } from './task';

/** A problem with functions that needs more states than this is worth rewriting as facts. */
const SMALL_SEARCH = 200;
/** The states to spend on a rewriting that may turn out to stop short of the goal. */
const TRUNCATED_SEARCH = 20_000;

type Outcome = Plan | NoPlanError;

/** Finds the cheapest plan that costs at most `bound`, or says why there is none. */
export function* search(problem: PlanProblem, bound = Infinity): Sliced<Outcome> {
  const { actions, goal, limits, signal } = problem;
  const written = { actions, goals: [goal] };
  const outcome = yield* searchExactly(problem, written, bound);
  if (!hitLimit(outcome) || typeof goal.heuristic !== 'function') return outcome;

  // Only exploring all that a heuristic skips could show that it never overestimates, so it is the second resort.
  const guess = (state: Fields) => numberOf(goal.heuristic, state, 'heuristic', goal);
  return yield* attempt(problem, written, new Budget(limits, signal), bound, guess);
}

function* searchExactly(problem: PlanProblem, written: Definitions, bound: number): Sliced<Outcome> {
  const budget = new Budget(problem.limits, problem.signal);
  const hasFunctions = typeof problem.goal.condition === 'function' || problem.actions.some(hasFunction);
  if (hasFunctions) budget.restart(SMALL_SEARCH);
  const outcome = yield* attempt(problem, written, budget, bound);
  if (!hasFunctions || !hitLimit(outcome) || outcome.limit === 'timeoutMs') return outcome;

  let grounded: Definitions | undefined;
  try {
    budget.restart();
    grounded = yield* ground(problem, budget);
  } catch (error) {
    if (error instanceof LimitReached) return gaveUp(undefined, problem.goal.name, error);
    throw error;
  }
  if (grounded) {
    budget.restart(grounded.truncated ? TRUNCATED_SEARCH : undefined);
    const found = yield* attempt(problem, grounded, budget, bound);
    if (!grounded.truncated || settles(problem, found)) return found;
  }
  budget.restart();
  return yield* attempt(problem, written, budget, bound);
}

/** Whether the outcome for a truncated rewriting is the outcome for the problem itself. */
function settles({ state, actions, goal }: PlanProblem, outcome: Outcome): boolean {
  if (outcome instanceof NoPlanError) return outcome.reason === 'impossible';
  const byName = new Map(actions.map((action) => [action.name, action]));
  const steps = outcome.actions.flatMap((name) => byName.get(name) ?? []);
  return simulate(steps, goal, frozenState(state, Object.getPrototypeOf(state))) < Infinity;
}

function* attempt(
  { state, goal }: PlanProblem,
  { actions, goals }: Definitions,
  budget: Budget,
  bound: number,
  guess?: (state: Fields) => number,
): Sliced<Outcome> {
  let task: Task | undefined;
  try {
    task = new Task(state, actions, goals, budget);
    if (budget.due) yield* budget.pause();
    const graph = prepare(task, budget, guess !== undefined);
    const allFree = task.operators.every(({ action }) => action.cost === 0);
    const end = graph && (yield* bestFirst(graph, allFree ? Infinity : bound, guess));
    if (!graph || !end) return impossible(task, goal.name);
    return guess ? { ...toPlan(pathTo(end)), unproven: true } : toPlan(yield* breakTies(graph, end));
  } catch (error) {
    if (error instanceof LimitReached) return gaveUp(task, goal.name, error);
    throw error;
  }
}

/** Returns nothing if the goal is out of reach whatever the order of actions. */
function prepare(task: Task, budget: Budget, guided: boolean): StateGraph | undefined {
  if (!task.openEnded) {
    markReachable(task);
    if (!task.solved.reached) return undefined;
  }
  const onlyFacts = !task.openEnded && !guided && keepRelevant(task);
  if (!onlyFacts) task.trackAllFields();
  // If everything is free the shortest plan wins, and counting steps gives the heuristic something to measure.
  if (onlyFacts && task.operators.every(({ cost }) => cost === 0)) {
    for (const operator of task.operators) operator.cost = 1;
  }
  return new StateGraph(task, budget, onlyFacts);
}

function toPlan(path: readonly Edge[]): Plan {
  let total = 0;
  for (const { operator, cost } of path) total += operator.action.cost === 0 ? 0 : cost;
  return { actions: path.map(({ operator }) => operator.action.name), cost: tidy(total) };
}

function hitLimit(outcome: Outcome): outcome is NoPlanError & { reason: 'gave-up' } {
  return outcome instanceof NoPlanError && outcome.reason === 'gave-up';
}
