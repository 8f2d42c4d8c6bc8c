import { HeddleError } from '../../errors/heddle-error';
import type { RunRecord } from '../../journal/run-record';
import { Codec } from '../../schema/codec';
import { parseChecked } from './checksum';
import { lockSessionOf, reschedule } from './session-rows';
import { fromKey } from './to-key';
import { count, type Work } from './work';

/** The keys that lead to a run. */
export interface RunKeys {
  readonly id: string;
  readonly session: string;
}

// Damage is no `StoreError`, which a worker takes for an outage and waits out: a run that needs the row has to fail.

/** A run's record fails its checksum. */
export class DamagedRecord extends HeddleError {
  constructor(readonly keys: RunKeys) {
    super('STORE', describe('record', keys), { fatal: true });
    this.name = 'HeddleError';
  }
}

export function damagedJournal(keys: RunKeys): HeddleError {
  return new HeddleError('STORE', describe('journal', keys), { fatal: true });
}

export function recordIn({ id, session, record }: RunKeys & { readonly record: string }): RunRecord {
  const run = parseChecked<RunRecord>(record);
  if (!run) throw new DamagedRecord({ id, session });
  return run;
}

/** What a list shows in place of a damaged record, from the columns beside it. */
export function standIn(row: RunKeys & { readonly agent: string; readonly owner: string | null }): RunRecord {
  const error = new Codec().encode(new HeddleError('STORE', describe('record', row)), 'error');
  return {
    id: fromKey(row.id),
    sessionId: fromKey(row.session),
    agent: fromKey(row.agent),
    user: row.owner === null ? undefined : fromKey(row.owner),
    status: 'failed',
    createdAt: 0,
    updatedAt: 0,
    state: { input: '"(damaged)"', error },
  };
}

/**
 * Ends a run that nobody can execute, answer or cancel, so that its session goes on. Its record is left for whoever can
 * mend it. Gives nothing if the run was over.
 */
export function* setAside({ id }: RunKeys, now: number): Work<{ becameDue: boolean } | undefined> {
  const session = yield* lockSessionOf(id);
  const sql = `UPDATE heddle.runs SET status = 'failed', claim = NULL, wake_at = NULL
               WHERE id = $1 AND status IN ('queued', 'running', 'waiting')`;
  if (!session || (yield* count(sql, id)) === 0) return undefined;
  return { becameDue: yield* reschedule(session, now) };
}

function describe(part: string, { id, session }: RunKeys): string {
  return (
    `The ${part} of run ${fromKey(id)} is damaged: a row does not match its checksum. Restore the store from a ` +
    `backup, or remove the run with app.deleteSession(${JSON.stringify(fromKey(session))}).`
  );
}
