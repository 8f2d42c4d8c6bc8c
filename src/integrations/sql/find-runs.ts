import type { RunRecord } from '../../journal/run-record';
import type { RunFilter } from '../../journal/store';
import { parseChecked } from './checksum';
import { recordIn, type RunKeys, standIn } from './damage';
import { toKey } from './to-key';
import { query, type SqlValue, type Work } from './work';

type Row = RunKeys & { readonly record: string };

export function* getRun(runId: string): Work<RunRecord | undefined> {
  const [row] = yield* query<Row>('SELECT id, session, record FROM heddle.runs WHERE id = $1', toKey(runId));
  return row && recordIn(row);
}

/** One session's runs are listed to be built on, so there a damaged record throws. Elsewhere it must not hide others. */
export function* listRuns(filter: RunFilter): Work<{ runs: RunRecord[]; damaged: RunKeys[] }> {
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
  const rows = yield* query<Row & { agent: string; owner: string | null }>(
    `SELECT id, session, agent, owner, record FROM heddle.runs
     WHERE ${conditions.join(' AND ') || 'true'} ORDER BY number DESC LIMIT $1`,
    ...params,
  );
  if (filter.sessionId !== undefined) return { runs: rows.map(recordIn), damaged: [] };
  const records = rows.map((row) => parseChecked<RunRecord>(row.record));
  return { runs: rows.map((row, at) => records[at] ?? standIn(row)), damaged: rows.filter((_, at) => !records[at]) };
}
