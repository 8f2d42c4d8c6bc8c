import type { Work } from './work';

/**
 * What shared logic needs of SQLite or Postgres. Failures are `StoreError`s; what `work` itself throws passes through.
 * After a lost connection `work` starts again, perhaps when its commit did go through, so it must be safe to repeat.
 */
export interface SqlDatabase {
  readonly dialect: 'sqlite' | 'postgres';
  /** Names the database in an error, without credentials. */
  readonly label: string;
  /** Calls are counted, so that several parts can share one database. */
  open(): Promise<void>;
  close(): Promise<void>;
  /** Each statement on its own. With `durable`, what they write survives a power loss. */
  run<T>(work: () => Work<T>, durable?: boolean): T | Promise<T>;
  /** All or nothing. */
  transaction<T>(work: () => Work<T>, durable?: boolean): T | Promise<T>;
  /** Inside a transaction: waits for others who migrate, and makes sure that the `formats` table is there. */
  prepareMigration(): Work<void>;
}
