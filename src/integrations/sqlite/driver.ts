import type Libsql from 'libsql';
import type { Result, SqlValue } from '../sql/work';

/** One connection. Errors carry SQLite's `code`, such as `SQLITE_BUSY`. */
export interface SqliteConnection {
  readonly inTransaction: boolean;
  exec(sql: string): void;
  /** libsql keeps a connection's files open after `close` until its statements are collected, and `exec` makes none. */
  prepare(sql: string): (params: readonly SqlValue[]) => Result;
  loadExtension(path: string): void;
  close(): void;
}

let Database: typeof Libsql | undefined;

/** The only use of libsql. Its native code loads with the first connection. */
export function connect(path: string): SqliteConnection {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  Database ??= require('libsql') as typeof Libsql;
  const connection = new Database(path);
  return {
    get inTransaction() {
      return connection.inTransaction;
    },
    exec: (sql) => void connection.exec(sql),
    prepare(sql) {
      const statement = connection.prepare(sql);
      if (statement.reader) return (params) => ({ rows: statement.all(params), rowCount: null });
      return (params) => ({ rows: [], rowCount: statement.run(params).changes });
    },
    loadExtension: (extension) => void connection.loadExtension(extension),
    close: () => void connection.close(),
  };
}

export function errorCode(error: unknown): string {
  return String((error as { code?: unknown } | undefined)?.code ?? '');
}
