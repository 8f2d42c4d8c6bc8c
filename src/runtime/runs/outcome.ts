import type { RunRecord } from '../../journal/run-record';
import type { Usage } from '../../llm/usage';
import type { Codec } from '../../schema/codec';
import { RunCancelledError, RunWaitingError } from '../errors';
import { nextSeq, type RunEvent } from '../events';
import type { Pending } from '../pending';

/** Where a run has come to rest. */
export type Outcome<Output = unknown> =
  | { readonly status: 'finished'; readonly output: Output }
  | { readonly status: 'waiting'; readonly pending: readonly Pending[] }
  | { readonly status: 'failed'; readonly error: Error }
  | { readonly status: 'cancelled' };

/** An outcome whose fields can be read before its status has been looked at. `pending` is empty unless the run waits. */
export type ReadableOutcome<Output> = Outcome<Output> & {
  readonly pending: readonly Pending[];
  readonly output?: Output;
  readonly error?: Error;
};

/** The empty list is not enumerable, so an outcome compares and prints as its own fields alone. */
export function readable<Output>(outcome: Outcome): ReadableOutcome<Output> {
  if (!('pending' in outcome)) Object.defineProperty(outcome, 'pending', { value: Object.freeze([]) });
  return outcome as ReadableOutcome<Output>;
}

/** Nothing while the run is queued or running. */
export function outcomeOf(run: RunRecord, codec: Codec): Outcome | undefined {
  switch (run.status) {
    case 'finished':
      return { status: 'finished', output: codec.decode(run.state.output!) };
    case 'failed':
      return { status: 'failed', error: codec.decode(run.state.error!) as Error };
    case 'waiting':
      return { status: 'waiting', pending: pendingOf(run) };
    case 'cancelled':
      return { status: 'cancelled' };
    default:
      return undefined;
  }
}

export function pendingOf(run: RunRecord): Pending[] {
  return Object.values(run.state.pending ?? {}).map((item) => JSON.parse(item) as Pending);
}

/** The output, or the error that says why there is none. */
export function outputOf<Output>(runId: string, outcome: Outcome<Output>, signal?: AbortSignal): Output {
  if (outcome.status === 'finished') return outcome.output;
  if (outcome.status === 'failed') throw outcome.error;
  throw outcome.status === 'waiting'
    ? new RunWaitingError(runId, outcome.pending)
    : new RunCancelledError(runId, signal?.reason);
}

/** The events that end a stretch of a run. They are made only once the store agrees. */
export function closingEvents(run: RunRecord, outcome: Outcome | undefined, usage: Usage, at: number): RunEvent[] {
  const base = () => ({ runId: run.id, agent: run.agent, step: '0', seq: nextSeq(), at });
  const events: RunEvent[] = [];
  if (outcome?.status === 'finished') events.push({ type: 'agentCompleted', ...base(), output: outcome.output, usage });
  if (outcome?.status === 'failed') events.push({ type: 'agentExecutionFailed', ...base(), error: outcome.error });
  if (outcome?.status === 'waiting') events.push({ type: 'agentWaiting', ...base(), pending: outcome.pending });
  if (outcome?.status === 'cancelled') events.push({ type: 'agentCancelled', ...base() });
  return [...events, { type: 'agentClosing', ...base() }];
}
