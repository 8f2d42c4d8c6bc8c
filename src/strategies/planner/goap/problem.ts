/** Values that some fields of a state have, or should have. */
export type Facts<State> = { readonly [Field in keyof State]?: State[Field] };

/** Facts that must all hold, or a pure test of the state. */
export type Condition<State> = Facts<State> | ((state: Readonly<State>) => boolean);

/** What the planner knows about an action. */
export interface PlanAction<State = Fields> {
  readonly name: string;
  /** When the action may run. Default: always. */
  readonly precondition?: Condition<State>;
  /** The fields that the action is expected to change. */
  readonly belief: Facts<State> | ((state: Readonly<State>) => Facts<State>);
  /** Finite and not negative. A function sees the state before the action. Default: 1. */
  readonly cost?: number | ((state: Readonly<State>) => number);
}

/** What the planner knows about a goal. */
export interface PlanGoal<State = Fields> {
  readonly name?: string;
  readonly condition: Condition<State>;
  /** A guess at the remaining cost. It guides a second search if the exact one gives up. */
  readonly heuristic?: number | ((state: Readonly<State>) => number);
}

/** Bounds on one search. */
export interface SearchLimits {
  /** Distinct states kept. Default: 1,000,000. */
  readonly maxStates?: number;
  /** Time spent searching, pauses excluded. Default: 10,000. */
  readonly timeoutMs?: number;
  /** Estimated bytes held. Default: 256 MiB. */
  readonly maxBytes?: number;
}

export interface PlanProblem<State = Fields> {
  readonly state: State;
  readonly actions: readonly PlanAction<NoInfer<State>>[];
  readonly goal: PlanGoal<NoInfer<State>>;
  readonly limits?: SearchLimits;
  readonly signal?: AbortSignal;
}

/** Action names in order, and their total cost. */
export interface Plan {
  readonly actions: string[];
  readonly cost: number;
  /** Present when a search limit kept the planner from proving that no better plan exists. */
  readonly unproven?: true;
}

export type Fields = Record<string, unknown>;

/** Work that can be paused at each `yield`. */
export type Sliced<Result> = Generator<void, Result, void>;
