import { execFile, execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Client } from 'pg';

export interface TestPostgres {
  /** A database of its own, which `stop` removes. */
  readonly url: string;
  /** Whether `crash` really stops the server. One named by DATABASE_URL only has its connections cut. */
  readonly isOwn: boolean;
  query(sql: string, params?: unknown[]): Promise<Record<string, unknown>[]>;
  /** Stops the server without a checkpoint, and starts it again after `downMs`. */
  crash(downMs?: number): Promise<void>;
  stop(): Promise<void>;
}

/** A throwaway server from the installed binaries, or a new database on the server at DATABASE_URL. */
export function startPostgres(): Promise<TestPostgres> {
  return process.env.DATABASE_URL ? borrow(process.env.DATABASE_URL) : startOwn();
}

/** A schema name that no other test has. */
export function newSchema(): string {
  return `test_${randomBytes(6).toString('hex')}`;
}

async function queryAt(url: string, sql: string, params?: unknown[]) {
  const client = new Client(url);
  client.on('error', () => {});
  await client.connect();
  try {
    return (await client.query(sql, params)).rows;
  } finally {
    await client.end();
  }
}

async function borrow(serverUrl: string): Promise<TestPostgres> {
  const name = `heddle_${newSchema()}`;
  await queryAt(serverUrl, `CREATE DATABASE ${name}`);
  const url = Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
  return {
    url,
    isOwn: false,
    query: (sql, params) => queryAt(url, sql, params),
    async crash() {
      await queryAt(serverUrl, 'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1', [name]);
    },
    async stop() {
      await queryAt(serverUrl, `DROP DATABASE ${name} WITH (FORCE)`);
    },
  };
}

async function startOwn(): Promise<TestPostgres> {
  const binaries = findBinaries();
  const folder = mkdtempSync(join(tmpdir(), 'heddle-postgres-'));
  const data = join(folder, 'data');
  const password = randomBytes(12).toString('hex');
  writeFileSync(join(folder, 'password'), password);
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(binaries, program), ['-D', data, ...args], { ...user, cwd: folder });

  const port = await freePort();
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=300`;
  const start = () => run('pg_ctl', '-w', '-l', join(folder, 'log'), '-o', settings, 'start');
  const halt = () => run('pg_ctl', '-w', '-m', 'immediate', 'stop');
  await run('initdb', '-U', 'heddle', '-A', 'password', '--pwfile=password', '-E', 'UTF8', '--no-locale', '--no-sync');
  await start();
  const url = `postgres://heddle:${password}@127.0.0.1:${port}/postgres`;
  return {
    url,
    isOwn: true,
    query: (sql, params) => queryAt(url, sql, params),
    async crash(downMs = 0) {
      await halt();
      await setTimeout(downMs);
      await start();
    },
    async stop() {
      await halt();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

function findBinaries(): string {
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const onPath = (process.env.PATH ?? '').split(delimiter);
  const folders = [...onPath, ...fromPgConfig(), ...versions.map((version) => join(debian, version, 'bin'))];
  const found = folders.find((folder) => ['initdb', 'pg_ctl'].every((program) => existsSync(join(folder, program))));
  if (!found) throw new Error('No Postgres was found. Install it so that initdb is on PATH, or set DATABASE_URL.');
  return found;
}

function fromPgConfig(): string[] {
  try {
    return [execFileSync('pg_config', ['--bindir'], { encoding: 'utf8', stdio: 'pipe' }).trim()];
  } catch {
    return [];
  }
}

function idOfNobody(flag: string): number {
  return Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}
