import type { ClaimNext } from '../../journal/store';
import type { PeerHost } from '../sql/peers';
import { DUE_NOW } from '../sql/session-rows';
import { type Connection, query, type Work } from '../sql/work';
import type { JobQueue, Wake } from './job-queue';
import type { PostgresDatabase } from './postgres-database';
import { repeat, warn } from './repeat';
import { Slots } from './slots';

const POLL_MS = 500;
const HEARTBEAT_MS = 2000;
const OUTAGE_MS = 5000;
const ALARM_BATCH = 200;

interface WorkerSetup {
  readonly database: PostgresDatabase;
  readonly queue: JobQueue;
  /** Slow queries can fill the pool, and a heartbeat that waited for them would pass the worker off as dead. */
  readonly urgent: Connection;
  readonly host: PeerHost;
  readonly concurrency: number;
  readonly advance: (claimNext: ClaimNext) => Promise<void>;
  /** Queues a wake and tells the workers. */
  wake(session: string): Work<void>;
}

/**
 * Takes jobs while it has free slots. It fetches for all slots at once, where pg-boss's `work` would have every slot
 * query on every notification.
 */
export class Worker {
  readonly slots: Slots;
  private readonly stopPolling: (() => void)[];
  private readonly stopHeartbeat: () => void;
  private fetching?: Promise<void>;
  private fetchAgain = false;
  private stopped = false;
  private lastBeat = -Infinity;
  private superviseFrom = Infinity;

  constructor(private readonly setup: WorkerSetup) {
    this.slots = new Slots(setup.concurrency);
    this.stopHeartbeat = repeat(HEARTBEAT_MS, () => this.heartbeat());
    this.stopPolling = [
      repeat(POLL_MS, async () => this.look()),
      repeat(POLL_MS, () => this.ringAlarms()),
      repeat(HEARTBEAT_MS, () => this.supervise()),
    ];
  }

  /** Looks for jobs. */
  look(): void {
    this.fetchAgain = true;
    this.fetching ??= this.fetch()
      .catch(warn)
      .finally(() => {
        this.fetching = undefined;
        if (this.fetchAgain) this.look();
      });
  }

  /** Takes no more jobs, and keeps those it has until they end. */
  async drain(): Promise<void> {
    this.stopTaking();
    await this.fetching;
    await this.slots.ended();
    this.stopHeartbeat();
    this.slots.close();
  }

  /** Leaves the jobs under way to other workers. */
  async abandon(): Promise<void> {
    this.stopTaking();
    this.stopHeartbeat();
    this.slots.close();
    const { database, queue } = this.setup;
    await Promise.allSettled(this.slots.wakes().map((wake) => database.attempt(queue.retry(wake), false)));
  }

  private stopTaking(): void {
    this.stopped = true;
    for (const stop of this.stopPolling) stop();
  }

  private async fetch(): Promise<void> {
    this.fetchAgain = false;
    const room = this.slots.room();
    if (this.stopped || !room) return;
    const wakes = await this.setup.queue.fetch(room.count, room.minDepth);
    for (const wake of wakes) void this.slots.take(wake, () => this.handle(wake).catch(warn)).then(() => this.look());
    this.fetchAgain ||= wakes.length === room.count;
  }

  private async handle(wake: Wake): Promise<void> {
    const { database, queue, host, advance } = this.setup;
    const { session } = wake.data;
    // A worker that was taken for dead can be handed its own job again, and then lets the first attempt end.
    await this.slots.ended(session);
    let claimed = false;
    let idle = false;
    const claimNext: ClaimNext = async () => {
      // Most sessions have one run to advance, and a look is cheaper than a claim. Later work brings its own job.
      if (claimed && (idle = !(await database.run(() => isDue(session))))) return undefined;
      const claim = await host.claim(session, () => queue.isCurrent(wake));
      claimed ||= claim !== undefined;
      return claim;
    };
    try {
      if (!this.stopped) await advance(claimNext);
    } catch (error) {
      warn(error);
      return database.run(() => queue.retry(wake));
    }
    await database.run(() => (idle ? queue.finish(wake) : this.finish(wake, claimed || this.stopped)));
  }

  /** While a session is due it has a job, so work that is left gets a new one before this one goes. */
  private *finish(wake: Wake, promptly: boolean): Work<void> {
    if (yield* isDue(wake.data.session)) yield* this.setup.queue.send(wake.data, promptly ? 0 : 1);
    yield* this.setup.queue.finish(wake);
  }

  private async heartbeat(): Promise<void> {
    const { queue, urgent } = this.setup;
    const wakes = this.slots.wakes();
    await (wakes.length > 0 ? queue.heartbeat(wakes, urgent) : urgent.executeSql('SELECT 1'));
    // After an outage every heartbeat looks late. Live workers get the time to send one before any is taken for dead.
    const now = performance.now();
    if (now - this.lastBeat > OUTAGE_MS) this.superviseFrom = now + OUTAGE_MS;
    this.lastBeat = now;
  }

  private async supervise(): Promise<void> {
    const now = performance.now();
    if (now >= this.superviseFrom && now - this.lastBeat < OUTAGE_MS) await this.setup.queue.supervise();
  }

  /** A waiting run has no job, even with a deadline: delayed jobs would slow every fetch until they expired. */
  private async ringAlarms(): Promise<void> {
    const { database, host, wake } = this.setup;
    const passed = 'SELECT id FROM heddle.sessions WHERE due_at > $1 AND due_at <= $2';
    const times = [DUE_NOW, host.clock.now()];
    if ((await database.attempt(query(`${passed} LIMIT 1`, ...times), false)).length === 0) return;
    function* ring(): Work<void> {
      const sessions = yield* query<{ id: string }>(
        `UPDATE heddle.sessions SET due_at = $1
         WHERE id IN (${passed} LIMIT ${ALARM_BATCH} FOR UPDATE SKIP LOCKED) RETURNING id`,
        ...times,
      );
      for (const { id } of sessions) yield* wake(id);
    }
    await database.attempt(ring(), true);
  }
}

function* isDue(session: string): Work<boolean> {
  return (yield* query('SELECT 1 FROM heddle.sessions WHERE id = $1 AND due_at = $2', session, DUE_NOW)).length > 0;
}
