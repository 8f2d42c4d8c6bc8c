import { HeddleError } from '../../errors/heddle-error';
import { isOver, type RunRecord } from '../../journal/run-record';
import type { Ending, Execution } from '../execution';
import type { Pending } from '../pending';

// Each function here is the `change` of one atomic store update.

/** The question was answered before, has expired, or was never asked. */
export class NotPendingError extends HeddleError {
  constructor(
    run: RunRecord,
    readonly pendingId: string,
    why = 'it has been answered already, or was never asked',
  ) {
    super(
      'NOT_PENDING',
      `Run ${run.id} (${run.status}) is not waiting for ${JSON.stringify(pendingId)}: ${why}. Read run.pending() for what is open.`,
    );
  }
}

export function openQuestion(run: RunRecord, id: string, now: number): Pending {
  const { pending = {} } = run.state;
  if (isOver(run.status)) throw new NotPendingError(run, id, 'the run is over');
  if (!Object.hasOwn(pending, id)) throw new NotPendingError(run, id);
  const item = JSON.parse(pending[id]) as Pending;
  if ((item.expiresAt ?? Infinity) <= now) throw new NotPendingError(run, id, 'it has expired');
  return item;
}

export function answered(run: RunRecord, id: string, answer: string, now: number): RunRecord {
  openQuestion(run, id, now);
  const state = {
    ...run.state,
    pending: without(run.state.pending, [id]),
    answers: { ...run.state.answers, [id]: answer },
  };
  return { ...run, status: run.status === 'waiting' ? 'queued' : run.status, wakeAt: undefined, updatedAt: now, state };
}

export function cancelled(run: RunRecord, now: number): RunRecord {
  if (isOver(run.status)) return run;
  return {
    ...run,
    status: 'cancelled',
    wakeAt: undefined,
    updatedAt: now,
    state: { ...run.state, pending: undefined },
  };
}

export function retried(run: RunRecord, now: number): RunRecord {
  if (run.status !== 'failed')
    throw new HeddleError('NOT_FAILED', `Run ${run.id} is ${run.status}, and only a failed run can be retried.`);
  if (run.state.undos) {
    throw new HeddleError(
      'ROLLED_BACK',
      `Run ${run.id} was rolled back, so it cannot go on from where it failed. Fork it, or start a new run.`,
    );
  }
  return {
    ...run,
    status: 'queued',
    updatedAt: now,
    state: { ...run.state, error: undefined, crashes: undefined, rollingBack: undefined, retry: true },
  };
}

/** The record after this process has stopped working on it. */
export function ended(run: RunRecord, ending: Exclude<Ending, { status: 'lost' }>, execution: Execution): RunRecord {
  const { codec, mask, usage } = execution;
  const hide = (json: string): string => mask?.hideJson(json) ?? json;
  const updatedAt = execution.clock.now();
  const answers = without(run.state.answers, execution.answered);
  const state = { ...run.state, answers, pending: undefined, crashes: undefined, watched: undefined, usage };
  const base = { ...run, wakeAt: undefined, updatedAt };

  switch (ending.status) {
    case 'finished':
      return { ...base, status: 'finished', state: { ...state, output: hide(codec.encode(ending.output, 'output')) } };
    case 'failed':
      return { ...base, status: 'failed', state: { ...state, error: hide(codec.encode(ending.error, 'error')) } };
    case 'cancelled':
      return cancelled({ ...run, state }, updatedAt);
    case 'suspended': {
      // An answer may have come in while the run was on its way to this pause.
      const open = ending.pending.filter(({ id }) => answers?.[id] === undefined);
      const pending = Object.fromEntries(open.map((item) => [item.id, hide(JSON.stringify(item))]));
      if (ending.drained || open.length < ending.pending.length) {
        return { ...base, status: 'queued', state: { ...state, pending, watched: run.state.watched } };
      }
      const wakeAt = open.reduce((first, item) => Math.min(first, item.expiresAt ?? Infinity), Infinity);
      return {
        ...base,
        status: 'waiting',
        wakeAt: wakeAt === Infinity ? undefined : wakeAt,
        state: { ...state, pending },
      };
    }
  }
}

function without(
  record: Readonly<Record<string, string>> | undefined,
  keys: readonly string[],
): Record<string, string> | undefined {
  const kept = Object.entries(record ?? {}).filter(([key]) => !keys.includes(key));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
