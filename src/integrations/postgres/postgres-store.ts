import type { Store } from '../../journal/store';
import { StoreError } from '../../journal/store-errors';
import type { Retention } from '../sql/retention';
import { SqlStore } from '../sql/sql-store';
import { type PostgresConnection, PostgresDatabase } from './postgres-database';
import { PostgresPeers } from './postgres-peers';

export interface PostgresStoreOptions extends PostgresConnection {
  /** How many sessions a worker advances at once: 50 by default. */
  readonly concurrency?: number;
  /** By default nothing is ever removed. */
  readonly retention?: Retention;
}

/** Keeps runs in Postgres, and spreads them over every worker that uses the same schema. */
export function postgresStore(options: PostgresStoreOptions): Store {
  const { concurrency = 50, retention } = options ?? {};
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new StoreError(
      `concurrency is ${concurrency}. Give a whole number from 1. ` +
        'For a process that executes nothing, create the app with execute: false.',
    );
  }
  const database = new PostgresDatabase(options ?? {});
  return new SqlStore(database, new PostgresPeers(database, concurrency), retention);
}
