import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { StoreError } from '../../journal/store-errors';
import type { SqlDatabase } from '../sql/database';
import { CREATE_FORMATS } from '../sql/migrate';
import { query, type Result, type Statement, type Work } from '../sql/work';
import type { SqliteConnection } from './driver';
import { APPLICATION_ID, createPrivately, openFile } from './open-file';
import { sqliteError } from './sqlite-error';

/** One SQLite file. Everything but opening and closing is synchronous. */
export class SqliteDatabase implements SqlDatabase {
  readonly dialect = 'sqlite';
  readonly label: string;
  /** Without symbolic links once open, so that all processes agree on it. */
  path: string;
  private connection?: SqliteConnection;
  private opening?: Promise<void>;
  private users = 0;
  private syncs = false;
  private readonly statements = new Map<string, ReturnType<SqliteConnection['prepare']>>();

  constructor(path: string) {
    if (typeof path !== 'string' || path === '' || path === ':memory:') {
      throw new StoreError(
        `The SQLite path is ${JSON.stringify(path)}. Name a file, such as 'heddle.db'. ` +
          'To keep runs in memory, leave the store out.',
      );
    }
    this.path = resolve(path);
    this.label = `The SQLite file ${this.path}`;
  }

  async open(): Promise<void> {
    this.users++;
    try {
      await (this.opening ??= this.connect());
    } catch (error) {
      this.users--;
      this.opening = undefined;
      throw sqliteError(this.label, error);
    }
  }

  async close(): Promise<void> {
    if (!this.connection || --this.users > 0) return;
    try {
      // Leaves everything in the one file, unless another process is busy with it.
      this.connection.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      // The log is as safe a place as the file.
    }
    this.connection.close();
    this.statements.clear();
    this.connection = this.opening = undefined;
  }

  run<T>(work: () => Work<T>, durable = false): T {
    this.sync(durable);
    return this.drive(work());
  }

  transaction<T>(work: () => Work<T>, durable = false): T {
    this.sync(durable);
    this.exec('BEGIN IMMEDIATE');
    try {
      const result = this.drive(work());
      this.exec('COMMIT');
      return result;
    } catch (error) {
      if (this.connection?.inTransaction) this.exec('ROLLBACK');
      throw error;
    }
  }

  *prepareMigration(): Work<void> {
    const found = yield* query(`SELECT 1 FROM sqlite_master WHERE name = 'formats'`);
    if (found.length > 0) return;
    this.exec(`PRAGMA application_id = ${APPLICATION_ID}`);
    yield* query(CREATE_FORMATS);
  }

  /** For what plain statements cannot do, such as loading an extension. */
  use<T>(action: (connection: SqliteConnection) => T): T {
    if (!this.connection) throw new StoreError(`${this.label} is not open. Use it between create() and close().`);
    try {
      return action(this.connection);
    } catch (error) {
      throw sqliteError(this.label, error);
    }
  }

  private async connect(): Promise<void> {
    this.path = createPrivately(this.path);
    if (!statSync(this.path).isFile()) throw new StoreError(`${this.label} is not a file. Name one, like heddle.db.`);
    this.connection = await openFile(this.path, this.label);
    this.syncs = false;
  }

  private drive<T>(work: Work<T>): T {
    let step = work.next();
    while (!step.done) step = work.next(this.execute(step.value as Statement));
    return step.value;
  }

  private execute({ sql, params }: Statement): Result {
    return this.use((connection) => {
      let statement = this.statements.get(sql);
      if (!statement) this.statements.set(sql, (statement = connection.prepare(toSqlite(sql))));
      return statement(params);
    });
  }

  private sync(durable: boolean): void {
    if (durable === this.syncs) return;
    this.exec(durable ? 'PRAGMA synchronous = FULL' : 'PRAGMA synchronous = NORMAL');
    this.syncs = durable;
  }

  private exec(sql: string): void {
    this.use((connection) => connection.exec(sql));
  }
}

function toSqlite(sql: string): string {
  return sql.replace(/\bheddle\.| FOR (UPDATE|SHARE)( SKIP LOCKED)?/g, '').replace(/\$(?=\d)/g, '?');
}
