import { randomBytes } from 'node:crypto';
import type { Client } from 'pg';
import { type Connection, query } from '../sql/work';
import type { PostgresDatabase } from './postgres-database';
import { repeat } from './repeat';

const CHECK_MS = 500;
const PROBE_MS = 4000;

interface ListenerEvents {
  heard(channel: string, payload: string): void;
  /** The connection is new, so notifications may have been lost. */
  reconnected(): void;
}

/**
 * The process's one LISTEN connection. It sends itself a probe through the pool and reconnects when that goes unheard,
 * which catches a silent drop, and turns into slow polling behind a pooler that swallows notifications.
 */
export class Listener {
  private readonly probeChannel = `heddle_probe_${randomBytes(12).toString('hex')}`;
  private readonly channels = new Map<string, Promise<unknown>>();
  private client?: Client;
  private commands: Promise<unknown> = Promise.resolve();
  private probe = { sentAt: 0, heard: true };
  private stopChecking?: () => void;
  private closed = false;

  constructor(
    private readonly database: PostgresDatabase,
    private readonly events: ListenerEvents,
  ) {}

  async open(): Promise<void> {
    await this.connect();
    this.stopChecking = repeat(CHECK_MS, () => this.check());
  }

  async close(): Promise<void> {
    this.closed = true;
    this.stopChecking?.();
    await this.drop(this.client);
  }

  /** Resolves once listening. During an outage it resolves at once, and `reconnected` makes up for that. */
  async listen(channel: string): Promise<void> {
    if (!this.channels.has(channel)) this.channels.set(channel, this.command(`LISTEN ${channel}`));
    await this.channels.get(channel);
  }

  unlisten(channel: string): void {
    this.channels.delete(channel);
    void this.command(`UNLISTEN ${channel}`);
  }

  /** For what cannot wait its turn in the pool: it goes over this connection when the pool has none to spare. */
  readonly urgent: Connection = {
    executeSql: (sql, params) => {
      const { client } = this;
      const { pool } = this.database;
      const full = pool.totalCount >= pool.options.max && pool.idleCount <= pool.waitingCount;
      if (!client || !full) return pool.query(sql, params);
      const result = this.commands.then(() => client.query(sql, params));
      this.commands = result.catch(() => {});
      return result;
    },
  };

  private command(sql: string): Promise<unknown> {
    const { client } = this;
    return (this.commands = this.commands.then(() => client?.query(sql)).catch(() => void this.drop(client)));
  }

  private async check(): Promise<void> {
    if (!this.client) {
      await this.connect();
      if (!this.closed) this.events.reconnected();
    } else if (performance.now() - this.probe.sentAt > PROBE_MS) {
      if (!this.probe.heard) return void this.drop(this.client);
      const probe = (this.probe = { sentAt: Infinity, heard: false });
      try {
        await this.database.attempt(query(`SELECT pg_notify($1, '')`, this.probeChannel), false);
      } finally {
        probe.sentAt = performance.now();
      }
    }
  }

  private async connect(): Promise<void> {
    const client = this.database.newClient();
    client.on('error', () => void this.drop(client));
    client.on('notification', ({ channel, payload }) => {
      if (channel === this.probeChannel) this.probe.heard = true;
      else this.events.heard(channel, payload ?? '');
    });
    await client.connect();
    if (this.closed) return this.drop(client);
    this.client = client;
    this.probe = { sentAt: performance.now(), heard: true };
    await this.command([this.probeChannel, ...this.channels.keys()].map((channel) => `LISTEN ${channel}`).join(';'));
  }

  private async drop(client: Client | undefined): Promise<void> {
    if (this.client === client) this.client = undefined;
    const ended = client?.end();
    // A polite end would wait for ever on a connection that has gone silent.
    client?.connection.stream.destroy();
    await ended;
  }
}
