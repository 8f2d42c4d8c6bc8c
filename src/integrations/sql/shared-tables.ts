import type { Store } from '../../journal/store';
import { StoreError } from '../../journal/store-errors';
import type { SqlDatabase } from './database';
import { SqlStore } from './sql-store';

/** The database of a run store, for a part that keeps tables beside it and so shares its connections and its life. */
export function databaseOf<Database extends SqlDatabase>(
  store: Store,
  dialect: Database['dialect'],
  user: string,
): Database {
  const database = store instanceof SqlStore ? (store.database as Database) : undefined;
  if (database?.dialect === dialect) return database;
  throw new StoreError(`${user} takes the ${dialect}Store() that you pass to Heddle.create.`);
}

/** Prepares at the first call, and again at the next one if that failed. */
export function preparedOnce(prepare: () => Promise<void>): () => Promise<void> {
  let prepared: Promise<void> | undefined;
  return () =>
    (prepared ??= prepare().catch((error) => {
      prepared = undefined;
      throw error;
    }));
}
