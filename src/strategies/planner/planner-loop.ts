import { toError } from '../../errors/to-error';
import { runStep } from '../../runtime/run-step';
import type { Scope } from '../../runtime/scope';
import type { Fields } from './goap/problem';
import './planner-events';
import type { PlanProgress, RunPlan, Verdict } from './progress';
import { applyChanges, changesBetween, type Changes } from './state-changes';

export type Progress = PlanProgress<Fields, unknown>;
type Async<T> = T | Promise<T>;

/** What one kind of planner supplies for one run. A method that is given a `step` is journalled by the loop. */
export interface Phases {
  /** Returns a frozen state. */
  start(scope: Scope): Async<Fields>;
  buildPlan(progress: Progress, step: Scope): Async<RunPlan>;
  /** Returns fields of the new state. */
  executeStep(action: string, progress: Progress, step: Scope): Async<Fields>;
  /** Also runs on replay, so whatever is not a pure function of the progress must open a step. */
  check(progress: Progress, scope: Scope): Async<Verdict>;
  finish(progress: Progress, scope: Scope): unknown;
  describe?(action: string): string | undefined;
  /** Returns a reason to plan again, or throws. Without it a failure ends the run. */
  stepFailed?(action: string, error: Error, scope: Scope): Verdict;
  /** Resolves if planning is worth another try, or rejects. */
  planFailed?(error: Error, scope: Scope): Promise<void>;
}

/** Plans, runs one step and checks, until the work is done. */
export async function plannerLoop(input: unknown, scope: Scope, phases: Phases): Promise<unknown> {
  const state = await phases.start(scope);
  let progress = await replan({ input, state, plan: { actions: [] }, completed: [], remaining: [] }, scope, phases);

  while (progress.remaining.length > 0) {
    const [action, ...remaining] = progress.remaining;
    let verdict: Verdict | undefined;
    progress = { ...progress, remaining };
    try {
      const changes = await execute(action, progress, scope, phases);
      progress = {
        ...progress,
        state: applyChanges(progress.state, changes),
        completed: [...progress.completed, action],
      };
    } catch (error) {
      if (!phases.stepFailed || scope.stopped) throw error;
      verdict = phases.stepFailed(action, toError(error), scope);
    }
    verdict ??= await check(progress, scope, phases);
    if (verdict === 'done') break;
    if (verdict !== 'continue') progress = await replan({ ...progress, reason: verdict.replan }, scope, phases);
  }
  return phases.finish(progress, scope);
}

async function replan(progress: Progress, scope: Scope, phases: Phases): Promise<Progress> {
  const committed = (plan: RunPlan, step: Scope) => step.emit('planCreationCompleted', { plan });
  try {
    const plan = await runStep(scope, { kind: 'plan', name: '', committed }, async (step) => {
      if (!step.past) step.emit('planCreationStarting', { reason: progress.reason });
      try {
        return await phases.buildPlan(progress, step);
      } catch (error) {
        step.emit('planCreationFailed', { error: toError(error) });
        throw error;
      }
    });
    return { ...progress, plan, remaining: [...plan.actions], reason: undefined };
  } catch (error) {
    if (!phases.planFailed) throw error;
    await phases.planFailed(toError(error), scope);
    return replan({ ...progress, reason: 'the run was retried' }, scope, phases);
  }
}

function execute(action: string, progress: Progress, scope: Scope, phases: Phases): Promise<Changes> {
  const committed = (changes: Changes, step: Scope) => {
    step.emit('stepExecutionCompleted', { action, changed: changes.map(([field]) => field) });
  };
  // The journalled plan names the action, so the step need not: a model's wording may be long, or hold a secret.
  return runStep(scope, { kind: 'action', name: '', stoppable: true, committed }, async (step) => {
    step.emit('stepExecutionStarting', { action, description: phases.describe?.(action) });
    try {
      return changesBetween(progress.state, await phases.executeStep(action, progress, step));
    } catch (error) {
      step.emit('stepExecutionFailed', { action, error: toError(error) });
      throw error;
    }
  });
}

async function check(progress: Progress, scope: Scope, phases: Phases): Promise<Verdict> {
  const isNew = !scope.replaying;
  if (isNew) scope.emit('planCompletionEvaluationStarting', {});
  const verdict = await phases.check(progress, scope);
  if (isNew) scope.emit('planCompletionEvaluationCompleted', { verdict });
  return verdict;
}
