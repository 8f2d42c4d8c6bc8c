import type { RunWatcher } from '../../journal/store';
import { parseStored } from '../sql/parse-stored';
import { Watchers } from '../sql/watchers';
import { query, type Work } from '../sql/work';
import type { SqliteDatabase } from './sqlite-database';

const POLL_MS = 20;

interface Mail {
  readonly number: number;
  readonly run: string;
  readonly events: string | null;
}

/** Carries changes and events between processes. Nothing is written for a run that no other process watches. */
export class Mailbox {
  private readonly watchers = new Watchers();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly database: SqliteDatabase,
    private readonly process: string,
  ) {}

  watch(run: string, watcher: RunWatcher): () => void {
    this.subscribe(run);
    // This timer does keep the process alive: someone in it awaits a run.
    this.timer ??= setInterval(() => this.collect(), POLL_MS);
    return this.watchers.add(run, watcher, () => this.unsubscribe(run));
  }

  /** After this process was taken for dead. */
  resubscribe(): void {
    for (const run of this.watchers.topics()) {
      this.subscribe(run);
      this.watchers.changed(run);
    }
  }

  changedHere(run: string): void {
    this.watchers.changed(run);
  }

  *post(run: string, events: readonly string[] | null): Work<void> {
    const others = yield* query<{ process: string }>(
      'SELECT process FROM watches WHERE run = $1 AND process <> $2',
      run,
      this.process,
    );
    for (const { process } of others) {
      const sql = 'INSERT INTO mail (process, run, events) VALUES ($1, $2, $3)';
      yield* query(sql, process, run, events && JSON.stringify(events));
    }
  }

  close(): void {
    this.watchers.clear();
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private subscribe(run: string): void {
    this.database.run(() => query('INSERT OR IGNORE INTO watches (run, process) VALUES ($1, $2)', run, this.process));
  }

  private unsubscribe(run: string): void {
    if (this.watchers.isEmpty) this.close();
    const { process } = this;
    try {
      this.database.transaction(function* () {
        yield* query('DELETE FROM watches WHERE run = $1 AND process = $2', run, process);
        yield* query('DELETE FROM mail WHERE run = $1 AND process = $2', run, process);
      });
    } catch {
      // They also go when this process does.
    }
  }

  private collect(): void {
    try {
      for (const { run, events } of this.database.run(() => this.take())) {
        if (events === null) this.watchers.changed(run);
        else this.watchers.events(run, parseStored<string[]>(events));
      }
    } catch {
      // Each watcher then reads its run, and so learns what is wrong with the store.
      for (const run of this.watchers.topics()) this.watchers.changed(run);
    }
  }

  private *take(): Work<Mail[]> {
    const sql = 'SELECT number, run, events FROM mail WHERE process = $1 ORDER BY number';
    const mail = yield* query<Mail>(sql, this.process);
    const last = mail.at(-1);
    if (last) yield* query('DELETE FROM mail WHERE process = $1 AND number <= $2', this.process, last.number);
    return mail;
  }
}
