import type { ClaimNext, RunWatcher } from '../../journal/store';
import { StoreError } from '../../journal/store-errors';
import type { PeerHost, Peers, RunChange } from '../sql/peers';
import { query, type Work } from '../sql/work';
import { Mailbox } from './mailbox';
import { PEERS_FORMAT } from './peers-format';
import { Presence } from './presence';
import type { SqliteDatabase } from './sqlite-database';
import { SqliteDispatcher } from './sqlite-dispatcher';

const POLL_MS = 200;

/** The processes on one SQLite file. One that only reads and answers leaves no trace of itself. */
export class SqlitePeers implements Peers {
  readonly formats = [PEERS_FORMAT];
  private readonly presence: Presence;
  private readonly mailbox: Mailbox;
  private dispatcher?: SqliteDispatcher;
  private timer?: NodeJS.Timeout;

  constructor(private readonly database: SqliteDatabase) {
    this.presence = new Presence(database);
    this.mailbox = new Mailbox(database, this.presence.id);
  }

  async open(host: PeerHost): Promise<void> {
    this.dispatcher = new SqliteDispatcher(this.database, this.presence.id, host);
  }

  async close(): Promise<void> {
    // Not awaited: whoever closes the store under running work has decided not to wait for it.
    void this.dispatcher?.stop();
    clearInterval(this.timer);
    this.dispatcher = this.timer = undefined;
    this.mailbox.close();
    try {
      this.presence.leave();
    } catch {
      // Its lock is free, so the next process clears up.
    }
  }

  async start(advance: (claimNext: ClaimNext) => Promise<void>): Promise<void> {
    if (!this.dispatcher) throw new StoreError(`${this.database.label} is not open. Open the store first.`);
    this.enter();
    this.dispatcher.start(advance);
    this.poll();
  }

  async stop(): Promise<void> {
    await this.dispatcher?.stop();
  }

  *announce({ run, isNew, requested }: RunChange): Work<void> {
    if (!isNew) yield* this.mailbox.post(run, null);
    if (requested && this.dispatcher?.isRunning) {
      // A queued run that has a home keeps it: this may be no more than a note that someone watches.
      yield* query('INSERT OR IGNORE INTO homes SELECT $1, id FROM processes WHERE id = $2', run, this.presence.id);
    } else if (!requested) {
      yield* query('DELETE FROM homes WHERE run = $1', run);
    }
  }

  committed({ run, session }: RunChange): void {
    this.mailbox.changedHere(run);
    this.dispatcher?.offer(session);
  }

  async watch(run: string, watcher: RunWatcher): Promise<() => void> {
    this.enter();
    return this.mailbox.watch(run, watcher);
  }

  send(eventsByRun: ReadonlyMap<string, readonly string[]>): void {
    for (const [run, events] of eventsByRun) this.database.run(() => this.mailbox.post(run, events));
  }

  private enter(): void {
    if (this.presence.enter()) this.mailbox.resubscribe();
    this.timer ??= setInterval(() => this.poll(), POLL_MS).unref();
  }

  private poll(): void {
    try {
      this.enter();
      this.presence.removeDead();
      if (this.dispatcher?.isRunning) this.dispatcher.poll();
    } catch {
      // The next poll tries again, and whoever uses the store hears of the failure.
    }
  }
}
