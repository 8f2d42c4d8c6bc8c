import type { CacheStorage } from '../../features/cache/cache-storage';
import type { SqlDatabase } from './database';
import { type Format, migrate } from './migrate';
import { preparedOnce } from './shared-tables';
import { toKey } from './to-key';
import { query } from './work';

const FORMAT: Format = {
  part: 'cache',
  migrations: [
    [
      `CREATE TABLE heddle.cache (
        key text PRIMARY KEY,
        value text NOT NULL,
        expires_at double precision NOT NULL,
        session text REFERENCES heddle.sessions (id) ON DELETE CASCADE
      )`,
      'CREATE INDEX cache_session ON heddle.cache (session)',
      'CREATE INDEX cache_expiry ON heddle.cache (expires_at)',
    ],
  ],
};

/**
 * Each write removes more expired rows than it adds, so the table needs no sweeper. A reply goes with its session,
 * whichever process deletes that, and under `retention` too.
 */
export function sqlCache(database: SqlDatabase): CacheStorage {
  const prepare = preparedOnce(() => migrate(database, FORMAT));
  return {
    async get(key) {
      await prepare();
      const sql = 'SELECT value FROM heddle.cache WHERE key = $1 AND expires_at > $2';
      const [row] = await database.run(() => query<{ value: string }>(sql, key, Date.now()));
      return row?.value;
    },
    async set(key, value, ttlMs, sessionId) {
      await prepare();
      await database.run(function* () {
        yield* query(
          `DELETE FROM heddle.cache
           WHERE key IN (SELECT key FROM heddle.cache WHERE expires_at <= $1 LIMIT 20 FOR UPDATE SKIP LOCKED)`,
          Date.now(),
        );
        yield* query(
          `INSERT INTO heddle.cache (key, value, expires_at, session) VALUES ($1, $2, $3, $4)
           ON CONFLICT (key) DO UPDATE SET value = $2, expires_at = $3, session = $4`,
          key,
          value,
          Date.now() + ttlMs,
          sessionId === undefined ? null : toKey(sessionId),
        );
      });
    },
  };
}
