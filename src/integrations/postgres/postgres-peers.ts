import { createHash, randomUUID } from 'node:crypto';
import type { ClaimNext, RunWatcher } from '../../journal/store';
import { StoreError } from '../../journal/store-errors';
import type { PeerHost, Peers, RunChange } from '../sql/peers';
import { Watchers } from '../sql/watchers';
import { call, query, type Work } from '../sql/work';
import { PacketReader, toPackets } from './event-packets';
import { JobQueue } from './job-queue';
import { Listener } from './listener';
import type { PostgresDatabase } from './postgres-database';
import { PostgresError } from './postgres-error';
import { Worker } from './worker';

const CHANGED = '';

interface Opened {
  readonly host: PeerHost;
  readonly queue: JobQueue;
  readonly listener: Listener;
}

/** The processes on one Postgres schema: pg-boss carries the wakes, and LISTEN/NOTIFY the news. */
export class PostgresPeers implements Peers {
  readonly formats = [];
  private readonly id = randomUUID();
  private readonly watchers = new Watchers();
  private readonly reader = new PacketReader(this.id);
  private readonly workChannel: string;
  private opened?: Opened;
  private worker?: Worker;

  constructor(
    private readonly database: PostgresDatabase,
    private readonly concurrency: number,
  ) {
    this.workChannel = `heddle_work_${database.schema}`;
  }

  async open(host: PeerHost): Promise<void> {
    const listener = new Listener(this.database, {
      heard: (channel, payload) => this.heard(channel, payload),
      reconnected: () => this.catchUp(),
    });
    this.opened = { host, listener, queue: await JobQueue.open(this.database) };
    await listener.open().catch((error: unknown) => {
      throw new PostgresError(this.database.label, error);
    });
  }

  async close(): Promise<void> {
    await this.worker?.abandon();
    await this.opened?.listener.close();
    await this.opened?.queue.close();
    this.opened = this.worker = undefined;
    this.watchers.clear();
  }

  async start(advance: (claimNext: ClaimNext) => Promise<void>): Promise<void> {
    const { database, concurrency } = this;
    const { host, queue, listener } = this.parts;
    await listener.listen(this.workChannel);
    const wake = (session: string) => this.wake(session, 0);
    this.worker = new Worker({ database, queue, urgent: listener.urgent, host, concurrency, advance, wake });
  }

  async stop(): Promise<void> {
    await this.worker?.drain();
  }

  *announce({ run, session, isNew, becameDue }: RunChange): Work<void> {
    if (becameDue) yield* this.wake(session, this.worker?.slots.startRun() ?? 0);
    if (!isNew) yield* query('SELECT pg_notify($1, $2)', this.channelOf(run), CHANGED);
  }

  async watch(run: string, watcher: RunWatcher): Promise<() => void> {
    const { listener } = this.parts;
    const channel = this.channelOf(run);
    const stop = this.watchers.add(channel, watcher, () => listener.unlisten(channel));
    await listener.listen(channel);
    return stop;
  }

  send(eventsByRun: ReadonlyMap<string, readonly string[]>): Promise<unknown> {
    const notices = [...eventsByRun].flatMap(([run, events]) => {
      const channel = this.channelOf(run);
      return toPackets(this.id, events).map((payload) => ({ channel, payload }));
    });
    const sql = 'SELECT count(pg_notify(channel, payload)) FROM unnest($1::text[], $2::text[]) AS t (channel, payload)';
    const columns = [notices.map(({ channel }) => channel), notices.map(({ payload }) => payload)];
    // No second try, which could deliver an event twice.
    return this.database.attempt(
      call((connection) => connection.executeSql(sql, columns)),
      false,
    );
  }

  private get parts(): Opened {
    if (this.opened) return this.opened;
    throw new StoreError(`${this.database.label} is not open. Use it between create() and close().`);
  }

  private *wake(session: string, depth: number): Work<void> {
    yield* this.parts.queue.send({ session, depth });
    yield* query(`SELECT pg_notify($1, '')`, this.workChannel);
  }

  private heard(channel: string, payload: string): void {
    if (channel === this.workChannel) return this.worker?.look();
    if (payload === CHANGED) return this.watchers.changed(channel);
    const events = this.reader.read(payload);
    if (events) this.watchers.events(channel, events);
  }

  private catchUp(): void {
    this.reader.reset();
    this.worker?.look();
    for (const channel of this.watchers.topics()) this.watchers.changed(channel);
  }

  /** A channel for each run, so that a process is sent only what it watches. */
  private channelOf(run: string): string {
    return `heddle_run_${createHash('sha256').update(`${this.database.schema} ${run}`).digest('hex').slice(0, 40)}`;
  }
}
