import { randomBytes } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { query } from '../sql/work';
import { connect, errorCode, type SqliteConnection } from './driver';
import { createPrivately } from './open-file';
import type { SqliteDatabase } from './sqlite-database';

const ID = /^[0-9a-f]{16}$/;

/**
 * Who is alive. Each process locks an empty file beside the database, and the operating system frees that lock the
 * moment the process dies. Unlike a heartbeat, a lock outlasts a busy event loop. Unlike a process id, it means the
 * same in every container.
 */
export class Presence {
  readonly id = randomBytes(8).toString('hex');
  private lock?: SqliteConnection;

  constructor(private readonly database: SqliteDatabase) {}

  /** Enters this process, and says whether it was missing: it is new, or someone deleted its file. */
  enter(): boolean {
    const listed = () => query('SELECT 1 FROM processes WHERE id = $1', this.id);
    if (this.lock && this.database.run(listed).length > 0) return false;
    this.database.use(() => {
      this.lock?.close();
      this.lock = undefined;
      this.lock = takeLock(createPrivately(this.fileOf(this.id)));
    });
    this.database.run(() => query('INSERT OR IGNORE INTO processes (id) VALUES ($1)', this.id));
    return true;
  }

  leave(): void {
    if (!this.lock) return;
    this.lock.close();
    this.lock = undefined;
    this.remove(this.id);
  }

  /** Frees whatever dead processes held. */
  removeDead(): void {
    const others = this.database.run(() => query<{ id: string }>('SELECT id FROM processes WHERE id <> $1', this.id));
    for (const { id } of others) if (!this.isAlive(id)) this.remove(id);
  }

  private isAlive(id: string): boolean {
    if (!ID.test(id) || !existsSync(this.fileOf(id))) return false;
    const probe = connect(this.fileOf(id));
    try {
      probe.exec('SELECT 1 FROM sqlite_master');
      return false;
    } catch (error) {
      if (errorCode(error).startsWith('SQLITE_BUSY')) return true;
      throw error;
    } finally {
      probe.close();
    }
  }

  private remove(id: string): void {
    // An id comes from the database, and must not lead out of its folder.
    if (ID.test(id)) rmSync(this.fileOf(id), { force: true });
    this.database.run(() => query('DELETE FROM processes WHERE id = $1', id));
  }

  private fileOf(id: string): string {
    return `${this.database.path}-live-${id}`;
  }
}

function takeLock(file: string): SqliteConnection {
  const lock = connect(file);
  lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
  return lock;
}
