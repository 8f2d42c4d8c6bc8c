import { inspect } from 'node:util';
import { HeddleError } from '../../../errors/heddle-error';
import { isCost } from './cost';
import { isFacts } from './evaluate';
import type { PlanAction, PlanGoal, PlanProblem, SearchLimits } from './problem';

/** Takes one mistake in a definition, and its fix. */
export type Report = (what: string, fix: string) => void;

const FACTS_FIX = 'Give an object of facts, such as { ready: true }, or a function of the state.';
const LIMITS = ['maxStates', 'timeoutMs', 'maxBytes'];

export function checkAction({ precondition, belief, cost }: PlanAction, report: Report): void {
  if (precondition !== undefined) checkFacts('precondition', precondition, report);
  checkFacts('belief', belief, report);
  if (cost !== undefined && typeof cost !== 'function' && !isCost(cost)) {
    report(
      `the cost is ${inspect(cost)}.`,
      'Give a finite number that is not negative, or a function that returns one.',
    );
  }
}

export function checkGoal({ condition, heuristic }: PlanGoal, report: Report): void {
  checkFacts('condition', condition, report);
  if (heuristic !== undefined && typeof heuristic !== 'function' && !isCost(heuristic)) {
    report(`the heuristic is ${inspect(heuristic)}.`, 'Give a function that estimates the remaining cost.');
  }
}

export function checkLimits(limits: SearchLimits | undefined, report: Report): void {
  if (limits === undefined) return;
  for (const [name, value] of Object.entries(limits)) {
    if (!LIMITS.includes(name)) report(`"${name}" is not a search limit.`, `Use ${LIMITS.join(', ')}.`);
    else if (value !== undefined && !(typeof value === 'number' && value > 0)) {
      report(`the search limit ${name} is ${inspect(value)}.`, 'Give a positive number.');
    }
  }
}

/** Throws on the first mistake in what was passed to `goapPlan`. */
export function checkProblem({ state, actions, goal, limits }: PlanProblem): void {
  let action: PlanAction | undefined;
  const report: Report = (what, fix) => {
    const where = action ? `goapPlan, action ${inspect(action.name)}` : 'goapPlan';
    throw new HeddleError('INVALID_PLAN_PROBLEM', `${where}: ${what} ${fix}`, { fatal: true });
  };
  if (!isFacts(state)) report(`the state is ${inspect(state)}.`, 'Give an object.');
  if (!Array.isArray(actions) || !actions.every(isFacts))
    report('the actions are malformed.', 'Give an array of objects.');
  if (!isFacts(goal)) report(`the goal is ${inspect(goal)}.`, 'Give { condition }.');
  checkGoal(goal, report);
  checkLimits(limits, report);

  const names = new Set<string>();
  for (action of actions) {
    if (typeof action.name !== 'string') report('the name is missing.', 'Name each action with a string.');
    if (names.has(action.name)) report('the name is a duplicate.', 'Give each action its own name.');
    names.add(action.name);
    checkAction(action, report);
  }
}

function checkFacts(part: string, facts: unknown, report: Report): void {
  if (typeof facts !== 'function' && !isFacts(facts)) report(`the ${part} is ${inspect(facts)}.`, FACTS_FIX);
}
