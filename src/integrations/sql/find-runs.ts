import type { RunRecord } from '../../journal/run-record';
import type { RunFilter } from '../../journal/store';
import { parseChecked } from './checksum';
import { toKey } from './to-key';
import { query, type SqlValue, type Work } from './work';

export function* getRun(runId: string): Work<RunRecord | undefined> {
  const [row] = yield* query<{ record: string }>('SELECT record FROM heddle.runs WHERE id = $1', toKey(runId));
  return row && parseChecked<RunRecord>(row.record);
}

export function* listRuns(filter: RunFilter): Work<RunRecord[]> {
  const params: SqlValue[] = [filter.limit ?? 100];
  const conditions: string[] = [];
  const param = (value: string): string => `$${params.push(toKey(value))}`;
  const wanted = { session: filter.sessionId, owner: filter.user, status: filter.status, agent: filter.agent };
  const broad = filter.status === 'finished' ? (['agent', 'status'] as const) : (['status', 'agent'] as const);
  // Narrowest first. SQLite has no statistics, so `|| ''` keeps its planner off the indexes of the rest.
  for (const column of ['session', 'owner', ...broad] as const) {
    const value = wanted[column];
    if (value !== undefined) conditions.push(`${column}${conditions.length > 0 ? ` || ''` : ''} = ${param(value)}`);
  }
  if (filter.before !== undefined) {
    conditions.push(`number < (SELECT number FROM heddle.runs WHERE id = ${param(filter.before)})`);
  }
  const rows = yield* query<{ record: string }>(
    `SELECT record FROM heddle.runs WHERE ${conditions.join(' AND ') || 'true'} ORDER BY number DESC LIMIT $1`,
    ...params,
  );
  return rows.map((row) => parseChecked<RunRecord>(row.record));
}
