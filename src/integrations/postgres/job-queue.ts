import type { Job, PgBoss } from 'pg-boss';
import { loadPeer } from '../sql/load-peer';
import { call, type Connection, type Work } from '../sql/work';
import { PACKAGES, type PostgresDatabase } from './postgres-database';
import { PostgresError } from './postgres-error';
import { warn } from './repeat';

/** "Advance this session". `depth` counts the runs that may be waiting for it, and is the job's priority. */
export type Wake = Job<{ readonly session: string; readonly depth: number }>;

const QUEUE = 'advance';
const DAY = 86_400;

// A job that failed for good or was dropped would block its session, so none ever does: the runtime fails a poison run.
const QUEUE_OPTIONS = {
  policy: 'key_strict_fifo',
  heartbeatSeconds: 10,
  expireInSeconds: 14 * DAY,
  retentionSeconds: 3650 * DAY,
  retryLimit: 2 ** 31 - 1,
  retryDelay: 1,
} as const;

/** The only use of pg-boss, which queues the wakes, gives a session to one worker at a time and notices dead ones. */
export class JobQueue {
  private constructor(private readonly boss: PgBoss) {}

  static async open(database: PostgresDatabase): Promise<JobQueue> {
    const { PgBoss } = await loadPeer('heddle/postgres', PACKAGES, () => import('pg-boss'));
    const boss = new PgBoss({
      db: { executeSql: (sql, params) => database.pool.query(sql, params) },
      schema: `${database.schema}_jobs`,
      schedule: false,
      // Workers call `supervise` themselves, so that they can hold back after an outage.
      supervise: false,
      superviseIntervalSeconds: 2,
      monitorIntervalSeconds: 1,
      registerInstance: false,
      // A span for every poll would drown an application's traces.
      openTelemetry: { enabled: false },
    });
    boss.on('error', warn);
    const queue = new JobQueue(boss);
    try {
      // Now and then pg-boss loses the race to create its schema, and finds it there on the next try.
      await boss.start({ attempts: 3 });
      await boss.createQueue(QUEUE, QUEUE_OPTIONS);
    } catch (error) {
      await queue.close();
      throw new PostgresError(database.label, error);
    }
    return queue;
  }

  close(): Promise<void> {
    return this.boss.stop({ graceful: false, close: false });
  }

  *send({ session, depth }: Wake['data'], delaySeconds = 0): Work<void> {
    // The prefix is for the empty id, which pg-boss would take for no key.
    const options = { singletonKey: `:${session}`, priority: depth, startAfter: delaySeconds || undefined };
    yield* call((db) => this.boss.send(QUEUE, { session, depth }, { ...options, db }));
  }

  fetch(batchSize: number, minDepth: number): Promise<Wake[]> {
    return this.boss.fetch(QUEUE, { batchSize, ...(minDepth > 0 && { minPriority: minDepth }) });
  }

  async heartbeat(wakes: Wake[], db: Connection): Promise<void> {
    await this.boss.touch(QUEUE, wakes, { db });
  }

  /** Whether this attempt at the job is still the current one. In a transaction, it then stays so until the commit. */
  *isCurrent(wake: Wake): Work<boolean> {
    const result = yield* call((db) => this.boss.touch(QUEUE, wake, { db }));
    return result.affected > 0;
  }

  /** Deleted, not kept as completed: every supervision pass counts the rows that are left. */
  *finish(wake: Wake): Work<void> {
    yield* call((db) => this.boss.deleteJob(QUEUE, wake, { db }));
  }

  *retry(wake: Wake): Work<void> {
    yield* call((db) => this.boss.fail(QUEUE, wake, undefined, { db }));
  }

  /** Gives the jobs of workers that have gone quiet back to the queue. */
  supervise(): Promise<void> {
    return this.boss.supervise(QUEUE);
  }
}
