import { randomUUID } from 'node:crypto';
import type { Entry } from '../../journal/entry';
import { isOver, type RunRecord } from '../../journal/run-record';
import { FencedError, RunNotFoundError, SessionOwnerError, StoreError } from '../../journal/store-errors';
import { toChecked } from './checksum';
import { recordIn } from './damage';
import { lastSeq, writeFirstBatch } from './journal-rows';
import { DUE_NOW, dueAt, headOf, joinSession, lockSession, lockSessionOf, reschedule } from './session-rows';
import { toKey } from './to-key';
import { query, type Work } from './work';

const STAMP_LENGTH = 12;
const STAMPS_KEPT = 8;

/** One transaction on a run. It leaves its stamp there, so that it can tell, when repeated, that it did commit. */
export interface Write {
  readonly stamp: string;
  readonly now: number;
}

export interface Written {
  readonly run: RunRecord;
  /** The session has work now and had none before. */
  readonly becameDue: boolean;
}

interface Claimed {
  readonly run: RunRecord;
  readonly takenOver: boolean;
  readonly number: number;
  readonly lastSeq: number;
}

interface RunRow {
  readonly number: number | string;
  readonly position: number;
  readonly claim: string | null;
  readonly stamps: string;
  readonly record: string;
}

export function newStamp(): string {
  return randomUUID().slice(-STAMP_LENGTH);
}

export function* insertRun(run: RunRecord, entries: readonly Entry[], { stamp, now }: Write): Work<Written> {
  const owner = run.user === undefined ? null : toKey(run.user);
  const session = yield* joinSession(toKey(run.sessionId), owner);
  if (session.owner !== owner) throw new SessionOwnerError(run.sessionId);
  const [inserted] = yield* query<Pick<RunRow, 'number'>>(
    `INSERT INTO heddle.runs (id, session, position, agent, owner, status, wake_at, stamps, record)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (id) DO NOTHING RETURNING number`,
    ...[toKey(run.id), session.id, session.last_position, toKey(run.agent), owner],
    ...[run.status, run.wakeAt ?? null, stamp, toChecked(run)],
  );
  if (!inserted) {
    if ((yield* readRow(toKey(run.id)))?.stamps.includes(stamp)) return { run, becameDue: false };
    throw new StoreError(`The store already has a run ${JSON.stringify(run.id)}. Give each run its own id.`);
  }
  if (entries.length > 0) yield* writeFirstBatch(Number(inserted.number), entries);
  return { run, becameDue: yield* reschedule(session, now) };
}

/** With a `claim`, only while that claim holds the run. */
export function* changeRun(
  runId: string,
  change: (run: RunRecord) => RunRecord,
  { stamp, now }: Write,
  claim?: string,
): Work<Written> {
  const key = toKey(runId);
  const session = yield* lockSessionOf(key);
  const row = session && (yield* readRow(key));
  if (!session || !row) throw claim ? new FencedError(runId) : new RunNotFoundError(runId);
  const before = recordIn({ id: key, session: session.id, record: row.record });
  if (row.stamps.includes(stamp)) return { run: before, becameDue: false };
  if (claim && row.claim !== claim) throw new FencedError(runId);

  const run = change(before);
  const revived = isOver(before.status) && !isOver(run.status);
  const position = revived ? (yield* joinSession(session.id, session.owner)).last_position : row.position;
  yield* writeRow({ ...row, position, claim: run.status === 'running' ? row.claim : null }, run, stamp);
  const moved = run.status !== before.status || run.wakeAt !== before.wakeAt;
  return { run, becameDue: moved && (yield* reschedule(session, now)) };
}

/** Claims the session's head if it is due and `entitled` agrees. The write's stamp names the claim. */
export function* claimHead(
  sessionKey: string,
  entitled: (runKey: string) => Work<boolean>,
  { stamp, now }: Write,
): Work<Claimed | undefined> {
  const session = yield* lockSession(sessionKey);
  const head = session && (yield* headOf(sessionKey));
  if (!session || !head) return undefined;
  if (dueAt(head, now) !== DUE_NOW) {
    // Another machine's clock is ahead of this one's.
    if (session.due_at === DUE_NOW) yield* reschedule(session, now);
    return undefined;
  }
  if (!(yield* entitled(head.id))) return undefined;

  const row = (yield* readRow(head.id))!;
  const run: RunRecord = { ...recordIn({ id: head.id, session: sessionKey, record: row.record }), status: 'running' };
  yield* writeRow({ ...row, claim: stamp }, run, stamp);
  if (session.due_at !== DUE_NOW) yield* reschedule(session, now);
  const number = Number(row.number);
  return { run, number, takenOver: head.status === 'running' && row.claim !== stamp, lastSeq: yield* lastSeq(number) };
}

function* readRow(key: string): Work<RunRow | undefined> {
  const sql = 'SELECT number, position, claim, stamps, record FROM heddle.runs WHERE id = $1';
  const [row] = yield* query<RunRow>(sql, key);
  return row;
}

function* writeRow(row: RunRow, run: RunRecord, stamp: string): Work<void> {
  const stamps = (stamp + row.stamps).slice(0, STAMP_LENGTH * STAMPS_KEPT);
  yield* query(
    `UPDATE heddle.runs SET position = $2, claim = $3, stamps = $4, status = $5, wake_at = $6, record = $7
     WHERE number = $1`,
    ...[row.number, row.position, row.claim, stamps],
    ...[run.status, run.wakeAt ?? null, toChecked(run)],
  );
}
