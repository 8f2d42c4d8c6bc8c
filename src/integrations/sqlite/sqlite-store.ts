import type { Store } from '../../journal/store';
import type { Retention } from '../sql/retention';
import { SqlStore } from '../sql/sql-store';
import { SqliteDatabase } from './sqlite-database';
import { SqlitePeers } from './sqlite-peers';

export interface SqliteStoreOptions {
  /** By default nothing is ever removed. */
  readonly retention?: Retention;
}

/** Keeps runs in a SQLite file, which is created if need be. Several processes on one machine may share it. */
export function sqliteStore(path: string, options: SqliteStoreOptions = {}): Store {
  const database = new SqliteDatabase(path);
  return new SqlStore(database, new SqlitePeers(database), options.retention);
}
