export type SqlValue = string | number | null | Uint8Array;

/**
 * Written in Postgres's dialect, with `$1` for parameters and `heddle.` before each table. SQLite's driver drops that
 * prefix and the row locks, which it has no use for.
 */
export interface Statement {
  readonly sql: string;
  readonly params: readonly SqlValue[];
}

export interface Result {
  readonly rows: unknown[];
  readonly rowCount: number | null;
}

/** Lends the transaction's connection to a library. Postgres only. */
export type Call = (connection: Connection) => Promise<unknown>;

export interface Connection {
  executeSql(sql: string, params?: unknown[]): Promise<{ rows: unknown[] }>;
}

/**
 * Database logic, as a generator of the statements it needs. Postgres awaits each one. SQLite runs them all in one go,
 * so its write lock is never held across a turn of the event loop.
 */
export type Work<T> = Generator<Statement | Call, T, unknown>;

/** The rows of one statement. Postgres gives a `bigint` column as a string. */
export function* query<Row = unknown>(sql: string, ...params: SqlValue[]): Work<Row[]> {
  return ((yield { sql, params }) as Result).rows as Row[];
}

/** How many rows a statement wrote. On SQLite this is faster than `RETURNING`. */
export function* count(sql: string, ...params: SqlValue[]): Work<number> {
  return ((yield { sql, params }) as Result).rowCount ?? 0;
}

export function* call<T>(use: (connection: Connection) => Promise<T>): Work<T> {
  return (yield use) as T;
}
