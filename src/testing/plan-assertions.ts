import { AssertionError } from 'node:assert';
import type { RunEvent } from '../runtime/events';
import type { RunPlan } from '../strategies/planner/progress';

/** Chainable assertions on a plan. They throw `AssertionError`, so they work under any test runner. */
export class PlanAssertions {
  constructor(private readonly plan: RunPlan) {}

  /** Exactly these actions, in this order. */
  toBe(...actions: string[]): this {
    const { actions: actual } = this.plan;
    const same = actual.length === actions.length && actions.every((action, index) => action === actual[index]);
    return this.assert(same, `to be ${list(actions)}`);
  }

  /** These actions in this order, with any others between them. */
  toInclude(...actions: string[]): this {
    const found = this.plan.actions.reduce((count, action) => (action === actions[count] ? count + 1 : count), 0);
    return this.assert(found === actions.length, `to include ${list(actions)}`);
  }

  toAvoid(...actions: string[]): this {
    return this.assert(!actions.some((action) => this.plan.actions.includes(action)), `to avoid ${actions.join(', ')}`);
  }

  toCost(cost: number): this {
    return this.assert(Math.abs((this.plan.cost ?? NaN) - cost) <= cost * 1e-9, `to cost ${cost}`);
  }

  toReach(goal: string): this {
    return this.assert(this.plan.goal === goal, `to reach ${goal}`);
  }

  private assert(holds: boolean, expectation: string): this {
    if (holds) return this;
    const { actions, goal, cost } = this.plan;
    let details = goal === undefined ? '' : `, for the goal ${goal}`;
    if (cost !== undefined) details += `, at cost ${cost}`;
    throw new AssertionError({ message: `Expected the plan ${expectation}, but it is ${list(actions)}${details}.` });
  }
}

/** Starts assertions on a plan from `dryRun`, `goapPlan`, an event or `executedPlan`. */
export function expectPlan(plan: RunPlan): PlanAssertions {
  return new PlanAssertions(plan);
}

/** The steps that completed among these events, with the goal of the last plan made. */
export function executedPlan(events: readonly RunEvent[]): RunPlan {
  const actions = events.flatMap((event) => (event.type === 'stepExecutionCompleted' ? [event.action] : []));
  return { actions, goal: events.findLast((event) => event.type === 'planCreationCompleted')?.plan.goal };
}

function list(actions: readonly string[]): string {
  return actions.join(' -> ') || 'empty';
}
