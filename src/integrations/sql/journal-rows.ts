import { type Entry, type EntryType, isConversation } from '../../journal/entry';
import { parseChecked, toChecked } from './checksum';
import { damagedJournal, type RunKeys } from './damage';
import { toKey } from './to-key';
import { count, query, type Work } from './work';

type Packed = [type: EntryType, key: string, name: string, data: string, depth: number, at: number];

interface Batch {
  readonly run: number | string;
  readonly entries: string;
}

/**
 * Writes batch `seq` of a run if `claim` still holds it, and says whether it does. Writing a batch twice does no harm.
 * The row lock makes a takeover wait for this write, or this write see the takeover.
 */
export function* appendBatch(run: number, claim: string, seq: number, entries: readonly Entry[]): Work<boolean> {
  if (entries.length > 0) {
    const written = yield* count(
      `INSERT INTO heddle.journal (run, seq, converses, replaces, entries)
       SELECT number, $3, $4, $5, $6 FROM heddle.runs WHERE number = $1 AND claim = $2 FOR SHARE
       ON CONFLICT DO NOTHING`,
      run,
      claim,
      seq,
      ...columns(entries),
    );
    if (written > 0) return true;
  }
  const held = yield* query('SELECT 1 FROM heddle.runs WHERE number = $1 AND claim = $2', run, claim);
  return held.length > 0;
}

export function* writeFirstBatch(run: number, entries: readonly Entry[]): Work<void> {
  const sql = 'INSERT INTO heddle.journal (run, seq, converses, replaces, entries) VALUES ($1, 0, $2, $3, $4)';
  yield* query(sql, run, ...columns(entries));
}

export function* lastSeq(run: number): Work<number> {
  const [last] = yield* query<{ seq: number | null }>('SELECT max(seq) AS seq FROM heddle.journal WHERE run = $1', run);
  return Number(last.seq ?? 0);
}

export function* readJournal(runId: string): Work<Entry[]> {
  const batches = yield* query<Batch>(
    'SELECT run, entries FROM heddle.journal WHERE run = (SELECT number FROM heddle.runs WHERE id = $1) ORDER BY seq',
    toKey(runId),
  );
  return yield* unpack(batches);
}

/** Unless `whole`, reads nothing before the last replacement, so a compressed session loads in constant time. */
export function* readConversation(sessionId: string, whole: boolean): Work<Entry[]> {
  const session = toKey(sessionId);
  const from = (whole ? undefined : yield* lastReplacement(session)) ?? { position: 0, seq: 0 };
  const batches = yield* query<Batch>(
    `SELECT j.run, j.entries FROM heddle.runs r JOIN heddle.journal j ON j.run = r.number
     WHERE r.session = $1 AND r.position >= $2 AND r.status || '' = 'finished'
       AND j.converses = 1 AND j.seq >= CASE WHEN r.position = $2 THEN $3 ELSE 0 END
     ORDER BY r.position, j.seq`,
    session,
    from.position,
    from.seq,
  );
  const entries = (yield* unpack(batches)).filter(isConversation);
  return whole ? entries : entries.slice(Math.max(0, entries.findLastIndex(isReplacement)));
}

// Here and above, `|| ''` keeps the planner off the index of all finished runs.
function* lastReplacement(session: string): Work<{ position: number; seq: number } | undefined> {
  const [last] = yield* query<{ position: number; seq: number }>(
    `SELECT r.position, j.seq FROM heddle.runs r JOIN heddle.journal j ON j.run = r.number
     WHERE r.session = $1 AND r.status || '' = 'finished' AND j.replaces = 1
     ORDER BY r.position DESC, j.seq DESC LIMIT 1`,
    session,
  );
  return last;
}

function isReplacement(entry: Entry): boolean {
  return entry.type === 'replace' && isConversation(entry);
}

function columns(entries: readonly Entry[]): [converses: number, replaces: number, entries: string] {
  const packed = entries.map(({ type, key, name, data, depth, at }): Packed => [type, key, name, data, depth, at]);
  return [Number(entries.some(isConversation)), Number(entries.some(isReplacement)), toChecked(packed)];
}

function* unpack(batches: readonly Batch[]): Work<Entry[]> {
  const entries: Entry[] = [];
  for (const batch of batches) {
    const packed = parseChecked<Packed[]>(batch.entries);
    if (!packed) {
      const [keys] = yield* query<RunKeys>('SELECT id, session FROM heddle.runs WHERE number = $1', batch.run);
      // Without its run, the journal was deleted a moment ago.
      if (!keys) return [];
      throw damagedJournal(keys);
    }
    for (const [type, key, name, data, depth, at] of packed) entries.push({ type, key, name, data, depth, at });
  }
  return entries;
}
