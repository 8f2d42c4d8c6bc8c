import type { ClaimNext } from '../../journal/store';
import type { PeerHost } from '../sql/peers';
import { dueAt, DUE_NOW, headOf } from '../sql/session-rows';
import { count, query, type Work } from '../sql/work';
import type { SqliteDatabase } from './sqlite-database';

type Advance = (claimNext: ClaimNext) => Promise<void>;

const RETRY_MS = 1000;

/** Advances sessions in this process, each under a hold that keeps other processes off it. */
export class SqliteDispatcher {
  private advance?: Advance;
  private readonly active = new Map<string, Promise<void>>();
  /** Sessions that were offered while they were being advanced. */
  private readonly offered = new Set<string>();
  /** Sessions still held after a failure, and when to let go of each. */
  private readonly resting = new Map<string, number>();

  constructor(
    private readonly database: SqliteDatabase,
    private readonly process: string,
    private readonly host: PeerHost,
  ) {}

  get isRunning(): boolean {
    return this.advance !== undefined;
  }

  start(advance: Advance): void {
    this.advance = advance;
  }

  async stop(): Promise<void> {
    if (!this.advance) return;
    this.advance = undefined;
    try {
      this.database.run(() => query('DELETE FROM homes WHERE process = $1', this.process));
    } catch {
      // They also go when this process does.
    }
    await Promise.all(this.active.values());
    for (const session of [...this.resting.keys()]) this.release(session);
  }

  /** Takes up the sessions that have work and no holder. */
  poll(): void {
    for (const [session, until] of [...this.resting]) if (until <= performance.now()) this.release(session);
    const sql = `SELECT id FROM sessions
      WHERE due_at <= $1 AND id NOT IN (SELECT session FROM holds) ORDER BY due_at, rowid`;
    const now = Math.max(DUE_NOW, this.host.clock.now());
    for (const { id } of this.database.run(() => query<{ id: string }>(sql, now))) this.offer(id);
  }

  /** Advances the session if it has work that this process may take. */
  offer(session: string): void {
    const { advance } = this;
    if (!advance || this.resting.has(session)) return;
    if (this.active.has(session)) {
      this.offered.add(session);
    } else if (this.hold(session)) {
      const claimNext = () => this.host.claim(session, (run) => this.mayClaim(session, run));
      // The runtime has already given a failure to whoever awaits the run.
      const advancing = Promise.resolve(claimNext)
        .then(advance)
        .then(
          () => this.ended(session, false),
          () => this.ended(session, true),
        );
      this.active.set(session, advancing);
    }
  }

  private ended(session: string, failed: boolean): void {
    this.active.delete(session);
    if (failed) this.rest(session);
    else this.release(session);
    if (this.offered.delete(session)) this.offer(session);
  }

  private hold(session: string): boolean {
    try {
      return this.database.transaction(() => this.takeHold(session));
    } catch {
      // The session stays due, so the next poll tries again.
      return false;
    }
  }

  private *takeHold(session: string): Work<boolean> {
    const head = yield* headOf(session);
    if (!head || dueAt(head, this.host.clock.now()) !== DUE_NOW) return false;
    if (yield* this.belongsElsewhere(head.id)) return false;
    const sql = 'INSERT INTO holds (session, process) VALUES ($1, $2) ON CONFLICT DO NOTHING';
    return (yield* count(sql, session, this.process)) > 0;
  }

  private *mayClaim(session: string, run: string): Work<boolean> {
    const held = yield* query('SELECT 1 FROM holds WHERE session = $1 AND process = $2', session, this.process);
    if (held.length === 0 || (yield* this.belongsElsewhere(run))) return false;
    yield* query('DELETE FROM homes WHERE run = $1', run);
    return true;
  }

  private *belongsElsewhere(run: string): Work<boolean> {
    return (yield* query('SELECT 1 FROM homes WHERE run = $1 AND process <> $2', run, this.process)).length > 0;
  }

  private release(session: string): void {
    try {
      this.database.run(() => query('DELETE FROM holds WHERE session = $1 AND process = $2', session, this.process));
      this.resting.delete(session);
    } catch {
      this.rest(session);
    }
  }

  private rest(session: string): void {
    this.resting.set(session, performance.now() + RETRY_MS);
  }
}
