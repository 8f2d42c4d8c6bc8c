import type { RunContext } from '../runtime/run-context';
import type { Condition, Facts, Fields, SearchLimits } from '../strategies/planner/goap/problem';
import { MemberMetadata } from './member-metadata';
import type { Token } from './module';

declare module './agent' {
  interface AgentOptions {
    /** For a GOAP agent: providers whose `@Action` methods follow its own. */
    readonly actions?: readonly Token[];
    /** For a GOAP agent: bounds on each search. */
    readonly search?: SearchLimits;
  }
}

export interface ActionOptions<State = Fields> {
  /** The method's name by default. */
  readonly name?: string;
  readonly description?: string;
  /** When the action may run. Default: always. */
  readonly precondition?: Condition<State>;
  /** The fields that the action is expected to change. */
  readonly belief: Facts<State> | ((state: Readonly<State>) => Facts<State>);
  /** Finite and not negative. A function sees the state before the action. Default: 1. */
  readonly cost?: number | ((state: Readonly<State>) => number);
  /**
   * How often in a row it may change the state, but not as believed, before it is set aside. Default: 1, or 3 if it is
   * idempotent or has undone its own precondition.
   */
  readonly maxMisses?: number;
  /** The method may start again after a crash or a pause. */
  readonly idempotent?: boolean;
  readonly timeoutMs?: number;
}

/** The type of a method's first parameter. A method that takes none can name any fact. */
export type StateOf<Method> = Method extends (state: infer State, ...rest: never[]) => unknown
  ? unknown extends State
    ? Fields
    : State
  : never;

/** A decorator cannot give a method its return type, so the compiler takes `{ size: 'large' }` for `{ size: string }`. */
type Widened<T> = T extends string
  ? `${T}` extends T
    ? string
    : T
  : T extends number
    ? number
    : T extends boolean
      ? boolean
      : T extends (...args: never[]) => unknown
        ? T
        : T extends object
          ? { [Key in keyof T]: Widened<T[Key]> }
          : T;

type Returned<State> = Facts<State> | Facts<Widened<State>> | void;
type ActionMethod<State> = (state: State, ctx: RunContext) => Returned<State> | Promise<Returned<State>>;

export const actionMetadata = new MemberMetadata<ActionOptions>();

/** Offers a method to the planner. It returns the fields of the state that changed, or nothing for "as believed". */
export function Action<Host, Key extends keyof Host>(options: NoInfer<ActionOptions<StateOf<Host[Key]>>>) {
  return <Method extends ActionMethod<StateOf<Host[Key]>>>(
    host: Host,
    key: Key,
    _method: TypedPropertyDescriptor<Method>,
  ): void => actionMetadata.add(host as object, key, options as ActionOptions);
}
