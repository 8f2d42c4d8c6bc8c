import { HeddleError } from '../../../errors/heddle-error';
import { numberOf } from './evaluate';
import type { AgentGoal, GoapDefinition } from './goap-definition';
import { NoPlanError } from './no-plan-error';
import type { Plan, PlanProblem, Sliced } from './problem';
import { search } from './search';

/** A plan for one of an agent's goals. */
export interface GoalPlan extends Plan {
  readonly goal: string;
}

const TOLERANCE = 1e-12;

/** The goal that a run asked for, or all of them. */
export function goalsFor({ agent, goals }: GoapDefinition, asked: string | undefined): readonly AgentGoal[] {
  if (asked === undefined) return goals;
  const goal = goals.find(({ name }) => name === asked);
  if (goal) return [goal];
  const names = goals.map(({ name }) => name).join(', ');
  throw new HeddleError('UNKNOWN_GOAL', `${agent} has no goal ${JSON.stringify(asked)}. Ask for one of: ${names}.`);
}

/** Plans for the goal with the best value net of cost. Of equals, the first declared wins. Throws `NoPlanError`. */
export function* choosePlan(problem: Omit<PlanProblem, 'goal'>, goals: readonly AgentGoal[]): Sliced<GoalPlan> {
  const candidates = goals.map((goal, rank) => ({
    goal,
    rank,
    value: numberOf(goal.value, problem.state, 'value', goal),
  }));
  const failures: NoPlanError[] = [];
  let best: { plan: GoalPlan; rank: number; value: number } | undefined;

  // The most valuable goes first, since its plan bounds what the others may cost.
  for (const { goal, rank, value } of candidates.sort((a, b) => b.value - a.value)) {
    const breakEven = best ? best.plan.cost - (value === best.value ? 0 : best.value - value) : Infinity;
    const slack = best ? TOLERANCE * best.plan.cost : 0;
    if (breakEven + slack < 0) break;
    if (best || failures.length > 0) yield;
    const plan = yield* search({ ...problem, goal }, breakEven + slack);
    if (plan instanceof NoPlanError) failures.push(plan);
    else if (!best || plan.cost < breakEven - slack || rank < best.rank) {
      best = { plan: { ...plan, goal: goal.name, ...(best?.plan.unproven && { unproven: true }) }, rank, value };
    }
  }

  const limit = failures.find((failure) => failure.limit)?.limit;
  if (best) return limit ? { ...best.plan, unproven: true } : best.plan;
  if (failures.length === 1) throw failures[0];
  const message = `No goal can be planned for.\n${failures.map((failure) => `  ${failure.message}`).join('\n')}`;
  throw new NoPlanError(message, { limit, missing: failures.flatMap(({ missing }) => missing) });
}
