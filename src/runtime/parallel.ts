import type { Message } from '../llm/message';
import { callUser } from './call-user';
import { misuse } from './errors';
import type { Frame } from './frame';
import type { RunContext } from './run-context';
import { runStep, type StepFormat } from './run-step';
import type { Scope } from './scope';

export interface ParallelOptions<Results> {
  /** How many branches run at once. All of them by default. */
  readonly concurrency?: number;
  /**
   * Picks, by index, the branch whose history and storage the run goes on with. Without it no branch's messages are
   * kept, and the storage writes of all are, in branch order.
   */
  readonly keep?: (results: Results) => number;
}

/** What Heddle's own callers may add: a `keep` that takes steps of its own, and a format. */
export interface BranchOptions<Results> extends Omit<ParallelOptions<Results>, 'keep'> {
  readonly keep?: (results: Results, step: Scope) => number | Promise<number>;
  /** For the value of each branch, and for the list of them. */
  readonly format?: StepFormat<unknown>;
}

/** Runs branches on forks of the history and storage. The first to fail stops the others. */
export function runBranches<T>(
  scope: Scope,
  branches: readonly ((branch: Scope) => T | Promise<T>)[],
  { concurrency = Infinity, keep, format }: BranchOptions<T[]> = {},
): Promise<T[]> {
  if (!(concurrency >= 1)) throw misuse(`The concurrency of parallel branches must be 1 or more, not ${concurrency}.`);
  const spec = {
    kind: 'parallel',
    name: '',
    ordered: true,
    stoppable: true,
    format: format as StepFormat<T[]> | undefined,
  };
  return runStep(scope, spec, async (step) => {
    const results = new Array<T>(branches.length);
    const frames = new Array<Pick<Frame, 'storage'> & Partial<Frame>>(branches.length);
    const history = step.forkHistory('copy');
    const storage = step.frame.storage;
    let next = 0;
    let failed = false;
    const work = async (): Promise<void> => {
      while (next < branches.length && !failed) {
        const index = next++;
        const frame = {
          ...step.frame,
          history: history.fork(history.depth, { withOpenTurn: true }),
          storage: storage.fork(),
        };
        frames[index] = keep ? frame : { storage: frame.storage };
        try {
          const branch = {
            kind: 'branch',
            name: String(index),
            frame,
            stoppable: true,
            format: format as StepFormat<T> | undefined,
          };
          results[index] = await runStep(step, branch, branches[index]);
        } catch (error) {
          failed = true;
          throw error;
        }
      }
    };
    await Promise.all(Array.from({ length: Math.min(concurrency, branches.length) }, work));

    const index = keep && (await keep(results, step));
    if (keep && !frames[index!])
      throw misuse(`"keep" must give the index of one of the ${branches.length} branches, not ${index}.`);
    for (const frame of keep ? [frames[index!]] : frames) {
      for (const key of frame.storage.written) step.change('set', key, frame.storage.get(key)!);
      if (frame.history) adopt(step, frame.history, history.settled.length);
    }
    return results;
  });
}

/** `ctx.parallel`: a branch is part of the body that made it, so it may start again exactly when that body may. */
export function parallel<T>(
  scope: Scope,
  branches: readonly ((ctx: RunContext) => T | Promise<T>)[],
  options?: ParallelOptions<T[]>,
): Promise<T[]> {
  const code = { where: 'a parallel branch', idempotent: true };
  return runBranches(
    scope,
    branches.map((body) => (branch: Scope) => callUser(branch, code, body)),
    options,
  );
}

/** Carries a branch's history over: only what it added, unless it rewrote the past. */
function adopt(step: Scope, history: Frame['history'], forkedAt: number): void {
  const messages: Message[] = [...history.settled, ...history.unsettled];
  if (history.rewrites > 0 || step.history.unsettled.length > 0) step.change('replace', '', JSON.stringify(messages));
  else for (const message of messages.slice(forkedAt)) step.change('append', '', JSON.stringify(message));
}
