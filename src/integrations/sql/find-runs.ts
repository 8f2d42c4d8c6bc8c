import type { RunRecord } from '../../journal/run-record';
import type { RunFilter } from '../../journal/store';
import { parseStored } from './parse-stored';
import { toKey } from './to-key';
import { query, type SqlValue, type Work } from './work';

export function* getRun(runId: string): Work<RunRecord | undefined> {
  const [row] = yield* query<{ record: string }>('SELECT record FROM heddle.runs WHERE id = $1', toKey(runId));
  return row && parseStored<RunRecord>(row.record);
}

export function* listRuns(filter: RunFilter): Work<RunRecord[]> {
  const params: SqlValue[] = [filter.limit ?? 100];
  const conditions = ['true'];
  const where = (value: string | undefined, condition: string): void => {
    if (value !== undefined) conditions.push(condition.replace('?', `$${params.push(toKey(value))}`));
  };
  // A session or a user has few runs, and a status or an agent many: `|| ''` keeps the planner off their indexes.
  const broad = filter.sessionId === undefined && filter.user === undefined ? '' : ` || ''`;
  where(filter.sessionId, 'session = ?');
  where(filter.user, 'owner = ?');
  where(filter.status, `status${broad} = ?`);
  where(filter.agent, `agent${broad} = ?`);
  where(filter.before, 'number < (SELECT number FROM heddle.runs WHERE id = ?)');
  const rows = yield* query<{ record: string }>(
    `SELECT record FROM heddle.runs WHERE ${conditions.join(' AND ')} ORDER BY number DESC LIMIT $1`,
    ...params,
  );
  return rows.map((row) => parseStored<RunRecord>(row.record));
}
