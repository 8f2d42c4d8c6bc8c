import type { CacheStorage } from '../../features/cache/cache-storage';
import type { Store } from '../../journal/store';
import { databaseOf } from '../sql/shared-tables';
import { sqlCache } from '../sql/sql-cache';

/** Keeps the replies of a `responseCache` in the file of the app's store. */
export function sqliteCache(store: Store): CacheStorage {
  return sqlCache(databaseOf(store, 'sqlite', 'sqliteCache'));
}
