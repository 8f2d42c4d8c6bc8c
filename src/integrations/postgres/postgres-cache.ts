import type { CacheStorage } from '../../features/cache/cache-storage';
import type { Store } from '../../journal/store';
import { databaseOf } from '../sql/shared-tables';
import { sqlCache } from '../sql/sql-cache';

/** Keeps the replies of a `responseCache` in the schema of the app's store. */
export function postgresCache(store: Store): CacheStorage {
  return sqlCache(databaseOf(store, 'postgres', 'postgresCache'));
}
