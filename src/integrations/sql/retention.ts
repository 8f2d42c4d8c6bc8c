import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../journal/clock';
import { StoreError } from '../../journal/store-errors';
import type { SqlDatabase } from './database';
import { query } from './work';

/** How long a session is kept after its last run has ended. A session with a run that is not over is always kept. */
export interface Retention {
  readonly days: number;
}

const DAY_MS = 86_400_000;
const SWEEP_MS = { shortest: 100, longest: 600_000 };
const BATCH = 50;

export function checkRetention(retention: Retention | undefined): void {
  if (retention === undefined || (Number.isFinite(retention?.days) && retention.days > 0)) return;
  throw new StoreError(`retention is ${JSON.stringify(retention)}. Give a number of days above 0, like { days: 30 }.`);
}

/** Removes expired sessions now and from time to time, and returns a function that stops. */
export function enforceRetention(database: SqlDatabase, clock: Clock, { days }: Retention): () => void {
  const keepMs = days * DAY_MS;
  const interval = Math.min(Math.max(keepMs, SWEEP_MS.shortest), SWEEP_MS.longest);
  let stopped = false;
  let queued = false;
  let sweeping = Promise.resolve();
  let cancel: (() => void) | undefined;

  const removeBatch = () =>
    query(
      `DELETE FROM heddle.sessions WHERE id IN (
         SELECT id FROM heddle.sessions WHERE ended_at <= $1 LIMIT ${BATCH} FOR UPDATE SKIP LOCKED
       ) RETURNING id`,
      clock.now() - keepMs,
    );
  const sweep = async (): Promise<void> => {
    try {
      while (!stopped && (await database.run(removeBatch)).length === BATCH) await setImmediate();
    } catch {
      // Nothing is lost by removing late, and whoever uses the store hears of the failure.
    }
  };
  const tick = (): void => {
    cancel = clock.after(interval, tick, { background: true });
    if (queued) return;
    queued = true;
    sweeping = sweeping.then(() => {
      queued = false;
      return sweep();
    });
  };
  tick();
  return () => {
    stopped = true;
    cancel?.();
  };
}
