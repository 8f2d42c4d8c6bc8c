/** The steps that a planner means to take. */
export interface RunPlan {
  /** In order: the names of a GOAP agent's actions, or an LLM planner's instructions. */
  readonly actions: readonly string[];
  readonly goal?: string;
  readonly cost?: number;
  /** A search limit kept the planner from proving that no better plan exists. */
  readonly unproven?: true;
}

/** What to do after a step: follow the plan, stop early, or plan again for the reason given. */
export type Verdict = 'continue' | 'done' | { readonly replan: string };

/** Where a planner's run stands. */
export interface PlanProgress<State, Input = string> {
  readonly input: Input;
  /** Frozen. */
  readonly state: Readonly<State>;
  /** The latest plan. It has no actions before the first is built. */
  readonly plan: RunPlan;
  /** The steps finished so far, under this plan and earlier ones. */
  readonly completed: readonly string[];
  /** The plan's steps that have not started. */
  readonly remaining: readonly string[];
  /** Why a new plan is wanted. Set only while one is being built. */
  readonly reason?: string;
}
