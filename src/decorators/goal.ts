import type { Condition, Fields } from '../strategies/planner/goap/problem';
import type { StateOf } from './action';
import { MemberMetadata } from './member-metadata';

export interface GoalOptions<State = Fields> {
  /** The method's name by default. A run can ask for a goal by it. */
  readonly name?: string;
  readonly condition: Condition<State>;
  /** A guess at the remaining cost. It guides a second search if the exact one gives up. */
  readonly heuristic?: number | ((state: Readonly<State>) => number);
  /** Of several goals, the one whose value most exceeds its plan's cost is pursued. Default: 0. */
  readonly value?: number | ((state: Readonly<State>) => number);
  /** The method may start again after a crash or a pause. */
  readonly idempotent?: boolean;
}

export const goalMetadata = new MemberMetadata<GoalOptions>();

/** Declares a goal. Once its condition holds, the method takes the state and returns the agent's output. */
export function Goal<Host, Key extends keyof Host>(options: NoInfer<GoalOptions<StateOf<Host[Key]>>>) {
  return (host: Host, key: Key, _method: PropertyDescriptor): void =>
    goalMetadata.add(host as object, key, options as GoalOptions);
}
