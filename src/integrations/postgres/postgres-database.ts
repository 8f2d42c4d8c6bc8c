import { setTimeout } from 'node:timers/promises';
import type { Client, Pool, PoolClient } from 'pg';
import { StoreError } from '../../journal/store-errors';
import type { SqlDatabase } from '../sql/database';
import { loadPeer } from '../sql/load-peer';
import { CREATE_FORMATS } from '../sql/migrate';
import { type Call, query, type Statement, type Work } from '../sql/work';
import { PostgresError } from './postgres-error';

/** Where the database is. Give one of `connectionString` and `pool`. */
export interface PostgresConnection {
  readonly connectionString?: string;
  /** A `pg` pool of your own. It is left open. */
  readonly pool?: Pool;
  /** The schema for Heddle's tables: `heddle` by default. */
  readonly schema?: string;
}

export const PACKAGES = 'pg pg-boss@12';
const OUTAGE_MS = 60_000;
// Without timeouts, a server that vanishes in a failover would hold each query for as long as TCP keeps trying.
const POOL_SETTINGS = { keepAlive: true, connectionTimeoutMillis: 10_000, query_timeout: 30_000 };
const SCHEMA_NAME = /^[a-z_][a-z0-9_]{0,39}$/;

// The timeout frees the locks of a process that froze inside a transaction.
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s'`;

/** A schema in Postgres. Every commit is durable, and work waits out an outage of up to a minute. */
export class PostgresDatabase implements SqlDatabase {
  readonly dialect = 'postgres';
  readonly label: string;
  readonly schema: string;
  private connected?: { readonly pool: Pool; readonly Client: typeof Client };
  private opening?: Promise<void>;
  private users = 0;

  constructor(private readonly options: PostgresConnection) {
    const { connectionString, pool, schema = 'heddle' } = options;
    if (!connectionString === !pool) {
      const given = pool ? 'both' : 'neither';
      throw new StoreError(`Postgres needs either a connectionString or a pool, and was given ${given}.`);
    }
    if (!SCHEMA_NAME.test(schema)) {
      throw new StoreError(`The schema is ${JSON.stringify(schema)}. Use up to 40 of a to z, 0 to 9 and _.`);
    }
    this.schema = schema;
    this.label = `The Postgres schema "${schema}"`;
  }

  get pool(): Pool {
    if (!this.connected) throw new StoreError(`${this.label} is not open. Use it between create() and close().`);
    return this.connected.pool;
  }

  /** A connection like the pool's, but outside it. */
  newClient(): Client {
    const { options } = this.pool;
    return new this.connected!.Client(options);
  }

  async open(): Promise<void> {
    this.users++;
    try {
      await (this.opening ??= this.connect());
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    if (this.users === 0 || --this.users > 0) return;
    const pool = this.connected?.pool;
    this.connected = this.opening = undefined;
    if (this.options.pool) pool?.off('error', ignore);
    else await pool?.end();
  }

  run<T>(work: () => Work<T>): Promise<T> {
    return this.patiently(() => this.attempt(work(), false));
  }

  transaction<T>(work: () => Work<T>): Promise<T> {
    return this.patiently(() => this.attempt(work(), true));
  }

  /** Runs work with no second try, for callers that come round again anyway. */
  async attempt<T>(work: Work<T>, inTransaction: boolean): Promise<T> {
    const client = await this.guard(this.pool.connect());
    // Without a listener, a connection that breaks while it is checked out ends the process.
    client.on('error', ignore);
    let broken = false;
    try {
      if (inTransaction) await this.guard(client.query(BEGIN));
      let step = work.next();
      while (!step.done) step = work.next(await this.guard(this.execute(client, step.value)));
      if (inTransaction) await this.guard(client.query('COMMIT'));
      return step.value;
    } catch (error) {
      broken = error instanceof PostgresError;
      if (inTransaction && !broken) await client.query('ROLLBACK').catch(() => (broken = true));
      throw error;
    } finally {
      client.release(broken);
      client.off('error', ignore);
    }
  }

  *prepareMigration(): Work<void> {
    yield* query('SELECT pg_advisory_xact_lock(hashtext($1))', `heddle ${this.schema}`);
    // Asking first lets a user who may create nothing open a store that is up to date.
    const [found] = yield* query<{ has_schema: boolean; has_formats: boolean }>(
      `SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1) AS has_schema,
              EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'formats') AS has_formats`,
      this.schema,
    );
    if (!found.has_schema) yield* query(`CREATE SCHEMA "${this.schema}"`);
    if (!found.has_formats) yield* query(CREATE_FORMATS);
  }

  private async connect(): Promise<void> {
    const pg = await loadPeer('heddle/postgres', PACKAGES, () => import('pg'));
    const { connectionString } = this.options;
    const pool = this.options.pool ?? new pg.Pool({ connectionString, ...POOL_SETTINGS });
    // An idle connection that breaks is dropped and replaced.
    pool.on('error', ignore);
    this.connected = { pool, Client: pg.Client };
    // No patience here: a wrong address should fail at once.
    await this.attempt(query('SELECT 1'), false);
  }

  private async execute(client: PoolClient, step: Statement | Call): Promise<unknown> {
    if (typeof step === 'function') return step({ executeSql: (sql, params) => client.query(sql, params) });
    return client.query(step.sql.replace(/\bheddle\./g, `"${this.schema}".`), [...step.params]);
  }

  private guard<T>(promise: Promise<T>): Promise<T> {
    return promise.catch((cause: unknown) => {
      throw new PostgresError(this.label, cause);
    });
  }

  private async patiently<T>(attempt: () => Promise<T>): Promise<T> {
    let deadline: number | undefined;
    for (let pause = 25; ; pause = Math.min(pause * 2, 1000)) {
      try {
        return await attempt();
      } catch (error) {
        deadline ??= performance.now() + OUTAGE_MS;
        if (!(error instanceof PostgresError && error.passing) || performance.now() > deadline) throw error;
        await setTimeout(pause * (0.5 + Math.random() / 2));
      }
    }
  }
}

function ignore(): void {}
