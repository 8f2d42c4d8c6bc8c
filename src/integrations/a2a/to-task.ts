import { Artifact, type Task, TaskState } from '@a2a-js/sdk';
import type { RunRecord, RunStatus } from '../../journal/run-record';
import { describePending } from '../serving/describe-pending';
import type { Desk } from '../serving/desk';
import { toMessage, toPart } from './parts';

export const STATES: Record<RunStatus, TaskState> = {
  queued: TaskState.TASK_STATE_SUBMITTED,
  starting: TaskState.TASK_STATE_WORKING,
  running: TaskState.TASK_STATE_WORKING,
  waiting: TaskState.TASK_STATE_INPUT_REQUIRED,
  finished: TaskState.TASK_STATE_COMPLETED,
  failed: TaskState.TASK_STATE_FAILED,
  cancelled: TaskState.TASK_STATE_CANCELED,
};

/** A run as a task. Nothing else is stored, so any process on the store gives the same one. */
export function toTask(record: RunRecord, contextId: string, desk: Desk): Task {
  const { id } = record;
  const outcome = desk.outcome(record);
  const say = (messageId: string, ...values: unknown[]) =>
    toMessage('ROLE_AGENT', values, { messageId, taskId: id, contextId });
  const pending = outcome?.status === 'waiting' ? outcome.pending[0] : undefined;
  const failure = outcome?.status === 'failed' ? say(`${id}-failure`, desk.explain(outcome.error)) : undefined;
  const message = pending ? say(pending.id, describePending(pending), { pending }) : failure;
  const output = outcome?.status === 'finished' ? outcome.output : undefined;
  return {
    id,
    contextId,
    status: { state: STATES[record.status], message, timestamp: new Date(record.updatedAt).toISOString() },
    artifacts:
      output === undefined ? [] : [{ ...Artifact.fromJSON({ artifactId: 'output' }), parts: [toPart(output)] }],
    history: [],
    metadata: undefined,
  };
}
