import type { HeddleApp, RunSummary } from '../../app/heddle-app';
import type { RunRecord, RunStatus } from '../../journal/run-record';
import type { RunFilter } from '../../journal/store';
import { RunNotFoundError } from '../../journal/store-errors';
import type { Usage } from '../../llm/usage';
import type { Pending } from '../../runtime/pending';
import { outcomeOf } from '../../runtime/runs/outcome';
import type { Step } from '../../runtime/runs/steps';
import { brief } from '../terminal/text';
import { completeSteps } from './step-contents';

export const STATUSES: readonly RunStatus[] = ['queued', 'running', 'waiting', 'finished', 'failed', 'cancelled'];

/** A run in a list, with the start of its input. */
export interface RunRow extends RunSummary {
  readonly preview: string;
  readonly usage?: Usage;
}

/** One run in full. */
export interface RunView<Steps = readonly Step[]> extends RunRow {
  readonly input: unknown;
  readonly output?: unknown;
  readonly error?: Pick<Error, 'name' | 'message'>;
  readonly pending?: readonly Pending[];
  readonly steps: Steps;
}

export async function listRuns(app: HeddleApp, filter: RunFilter): Promise<RunRow[]> {
  return (await app.runner.store.list(filter)).map((record) => rowOf(record, inputOf(app, record)));
}

export async function viewRun(app: HeddleApp, id: string): Promise<RunView> {
  // The record comes first, so that a run which is shown at rest has all its steps.
  const record = await app.runner.store.get(id);
  if (!record) throw new RunNotFoundError(id);
  const steps = completeSteps(await (await app.findRun(id)).steps());
  const input = inputOf(app, record);
  return { ...rowOf(record, input), input, ...outcomeOf(record, app.runner.environment.codec), steps };
}

function rowOf({ id, sessionId, agent, user, status, createdAt, updatedAt, state }: RunRecord, input: unknown): RunRow {
  return { id, sessionId, agent, user, status, createdAt, updatedAt, preview: brief(input), usage: state.usage };
}

/** The store may hold runs of other code, whose classes this app does not know. */
function inputOf({ runner }: HeddleApp, { state }: RunRecord): unknown {
  try {
    return runner.environment.codec.decode(state.input);
  } catch {
    return state.input;
  }
}
