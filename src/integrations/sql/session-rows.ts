import type { RunStatus } from '../../journal/run-record';
import { query, type Work } from './work';

/** The `due_at` of a session that has work now. */
export const DUE_NOW = 0;

/** A session whose row this transaction has locked. Whoever changes a run locks its session first. */
interface SessionRow {
  readonly id: string;
  readonly owner: string | null;
  readonly due_at: number | null;
}

/** A session's oldest run that is not over. */
interface Head {
  readonly id: string;
  readonly status: RunStatus;
  readonly wake_at: number | null;
}

/** Locks a session, opening it if need be, and takes the place at its end. */
export function* joinSession(id: string, owner: string | null): Work<SessionRow & { last_position: number }> {
  const [session] = yield* query<SessionRow & { last_position: number }>(
    `INSERT INTO heddle.sessions AS s (id, owner, last_position) VALUES ($1, $2, 1)
     ON CONFLICT (id) DO UPDATE SET last_position = s.last_position + 1
     RETURNING id, owner, due_at, last_position`,
    id,
    owner,
  );
  return session;
}

export function* lockSession(id: string): Work<SessionRow | undefined> {
  const sql = 'SELECT id, owner, due_at FROM heddle.sessions WHERE id = $1 FOR UPDATE';
  const [session] = yield* query<SessionRow>(sql, id);
  return session;
}

export function* lockSessionOf(run: string): Work<SessionRow | undefined> {
  const [session] = yield* query<SessionRow>(
    `SELECT id, owner, due_at FROM heddle.sessions
     WHERE id = (SELECT session FROM heddle.runs WHERE id = $1) FOR UPDATE`,
    run,
  );
  return session;
}

export function* headOf(session: string): Work<Head | undefined> {
  const [head] = yield* query<Head>(
    `SELECT id, status, wake_at FROM heddle.runs
     WHERE session = $1 AND status IN ('queued', 'running', 'waiting') ORDER BY position LIMIT 1`,
    session,
  );
  return head;
}

export function dueAt(head: Head | undefined, now: number): number | null {
  if (!head) return null;
  if (head.status !== 'waiting') return DUE_NOW;
  return head.wake_at !== null && head.wake_at <= now ? DUE_NOW : head.wake_at;
}

/** Records when the session next has work, and says whether it has some now and had none before. */
export function* reschedule(session: SessionRow, now: number): Work<boolean> {
  const head = yield* headOf(session.id);
  const due = dueAt(head, now);
  const ended = head ? null : now;
  yield* query('UPDATE heddle.sessions SET due_at = $2, ended_at = $3 WHERE id = $1', session.id, due, ended);
  return due === DUE_NOW && session.due_at !== DUE_NOW;
}

/** Removes a session, and gives the keys of the runs that were not over. */
export function* removeSession(id: string): Work<string[]> {
  if (!(yield* lockSession(id))) return [];
  const unended = yield* query<{ id: string }>(
    `SELECT id FROM heddle.runs WHERE session = $1 AND status IN ('queued', 'running', 'waiting')`,
    id,
  );
  yield* query('DELETE FROM heddle.sessions WHERE id = $1', id);
  return unended.map((run) => run.id);
}
