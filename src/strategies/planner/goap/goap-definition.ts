import type { UserCode } from '../../../runtime/call-user';
import type { RunContext } from '../../../runtime/run-context';
import type { Fields, PlanAction, PlanGoal, SearchLimits } from './problem';

interface Member {
  readonly code: UserCode;
  invoke(state: Fields, ctx: RunContext): unknown;
}

export interface AgentAction extends PlanAction, Member {
  readonly description?: string;
  readonly maxMisses?: number;
}

export interface AgentGoal extends PlanGoal, Member {
  readonly name: string;
  readonly value?: number | ((state: Fields) => number);
}

/** A GOAP agent as assembled at startup. Actions and goals are in declaration order. */
export interface GoapDefinition {
  readonly agent: string;
  readonly state: new (input: unknown) => object;
  readonly actions: readonly AgentAction[];
  readonly goals: readonly AgentGoal[];
  readonly limits?: SearchLimits;
}
