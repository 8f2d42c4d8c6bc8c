import { closeSync, existsSync, mkdirSync, openSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { StoreError } from '../../journal/store-errors';
import { connect, errorCode, type SqliteConnection } from './driver';

/** "Hedl", in the header of every store. */
export const APPLICATION_ID = 0x4865646c;
const BUSY_MS = 10_000;

// A short log keeps the files small, and is overwritten in place, which syncs faster than a log that grows.
const SETTINGS = `
  PRAGMA synchronous = NORMAL;
  PRAGMA fullfsync = ON;
  PRAGMA foreign_keys = ON;
  PRAGMA secure_delete = ON;
  PRAGMA wal_autocheckpoint = 384;
  PRAGMA journal_size_limit = 1048576;
`;

/** Creates the file if need be, for this user alone, and gives its real path. SQLite's own files copy its mode. */
export function createPrivately(path: string): string {
  if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // Never an existing file: closing it would drop the locks that SQLite holds on it in this process.
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
  return realpathSync(path);
}

export async function openFile(path: string, label: string): Promise<SqliteConnection> {
  const connection = connect(path);
  try {
    connection.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
    refuseForeign(connection, label);
    // Rows of 1 to 2 KB, as most steps make, leave a fifth of the default 4 KB pages empty.
    connection.exec('PRAGMA page_size = 1024');
    await useWriteAheadLog(connection);
    connection.exec(SETTINGS);
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

function refuseForeign(connection: SqliteConnection, label: string): void {
  const sql = 'SELECT application_id AS id, (SELECT count(*) FROM sqlite_master) AS objects FROM pragma_application_id';
  const [{ id, objects }] = connection.prepare(sql)([]).rows as { id: number; objects: number }[];
  if (id === APPLICATION_ID || (id === 0 && objects === 0)) return;
  throw new StoreError(`${label} is another program's database. Nothing was changed. Give Heddle a file of its own.`);
}

// The busy timeout does not cover this switch, which processes that start together all attempt.
async function useWriteAheadLog(connection: SqliteConnection): Promise<void> {
  const deadline = performance.now() + BUSY_MS;
  for (;;) {
    try {
      return connection.exec('PRAGMA journal_mode = WAL');
    } catch (error) {
      if (!errorCode(error).startsWith('SQLITE_BUSY') || performance.now() > deadline) throw error;
      await setTimeout(Math.random() * 20);
    }
  }
}
