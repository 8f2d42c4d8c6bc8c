import type { RunPlan, Verdict } from './progress';

/** The events of the planner loop. */
export interface PlannerEvents {
  /** `reason` says why the earlier plan was dropped. */
  planCreationStarting: { readonly reason?: string };
  planCreationCompleted: { readonly plan: RunPlan };
  planCreationFailed: { readonly error: Error };
  stepExecutionStarting: { readonly action: string; readonly description?: string };
  /** `changed` names the fields of the state that the step changed. */
  stepExecutionCompleted: { readonly action: string; readonly changed: readonly string[] };
  stepExecutionFailed: { readonly action: string; readonly error: Error };
  planCompletionEvaluationStarting: object;
  planCompletionEvaluationCompleted: { readonly verdict: Verdict };
  /** A GOAP run will not use this action again. */
  actionSetAside: { readonly action: string; readonly why: string };
}

declare module '../../runtime/events' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type
  interface EventFields extends PlannerEvents {}
}
