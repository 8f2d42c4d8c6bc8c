import { setImmediate } from 'node:timers/promises';
import { Clock } from '../../journal/clock';
import type { Entry } from '../../journal/entry';
import type { RunRecord } from '../../journal/run-record';
import type { Claim, Dispatcher, RunFilter, RunWatcher, Store } from '../../journal/store';
import { FencedError, StoreError } from '../../journal/store-errors';
import { DamagedRecord, type RunKeys, setAside } from './damage';
import type { SqlDatabase } from './database';
import { getRun, listRuns } from './find-runs';
import { appendBatch, readConversation, readJournal } from './journal-rows';
import { migrate } from './migrate';
import { Outbox } from './outbox';
import type { Peers, RunChange } from './peers';
import { checkRetention, enforceRetention, type Retention } from './retention';
import { changeRun, claimHead, insertRun, newStamp, type Write, type Written } from './run-writes';
import { runsFormat } from './runs-format';
import { removeSession } from './session-rows';
import { toKey } from './to-key';
import type { Work } from './work';

/** How long synchronous writes may keep the event loop before other work gets a turn. */
const TIME_SLICE_MS = 5;

type WriteKind = 'submit' | 'update' | 'claimed';

/** The store on SQLite and on Postgres. Other parts that keep tables beside it share its `database`. */
export class SqlStore<Database extends SqlDatabase = SqlDatabase> implements Store {
  readonly durable = true;
  readonly dispatcher: Dispatcher;
  private readonly outbox = new Outbox((events) => this.peers.send(events));
  private readonly submitting = new Map<string, Promise<unknown>>();
  private clock = new Clock();
  private isOpen = false;
  private stopRetention?: () => void;
  private sliceEnd = 0;

  constructor(
    readonly database: Database,
    private readonly peers: Peers,
    private readonly retention: Retention | undefined,
  ) {
    checkRetention(retention);
    this.dispatcher = peers;
  }

  async open(clock: Clock): Promise<void> {
    if (this.isOpen) throw new StoreError('This store is open already. Give each app a store object of its own.');
    this.clock = clock;
    await this.database.open();
    this.isOpen = true;
    try {
      await migrate(this.database, runsFormat(this.database.dialect), ...this.peers.formats);
      await this.peers.open({ clock, claim: (session, entitled) => this.claim(session, entitled) });
    } catch (error) {
      await this.close();
      throw error;
    }
    this.stopRetention = this.retention && enforceRetention(this.database, clock, this.retention);
  }

  async close(): Promise<void> {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.stopRetention?.();
    try {
      await this.outbox.flush();
      await this.peers.close();
    } finally {
      await this.database.close();
    }
  }

  async submit(run: RunRecord, entries: readonly Entry[] = []): Promise<void> {
    const insert = () => this.write('submit', (write) => insertRun(run, entries, write));
    // On separate connections, a session's runs could otherwise land in another order than they were started in.
    const submitted = this.submitting.get(run.sessionId)?.then(insert, insert) ?? insert();
    this.submitting.set(run.sessionId, submitted);
    try {
      await submitted;
    } finally {
      if (this.submitting.get(run.sessionId) === submitted) this.submitting.delete(run.sessionId);
    }
  }

  async update(runId: string, change: (run: RunRecord) => RunRecord): Promise<RunRecord> {
    await this.outbox.flush();
    return this.mindingDamage(() => this.write('update', (write) => changeRun(runId, change, write)));
  }

  get(runId: string): Promise<RunRecord | undefined> {
    return this.mindingDamage(() => this.database.run(() => getRun(runId)));
  }

  async list(filter: RunFilter): Promise<RunRecord[]> {
    const { runs, damaged } = await this.mindingDamage(() => this.database.run(() => listRuns(filter)));
    for (const keys of damaged) await this.setAside(keys);
    return runs;
  }

  async read(runId: string): Promise<Entry[]> {
    return this.database.run(() => readJournal(runId));
  }

  async conversation(sessionId: string, whole = false): Promise<Entry[]> {
    return this.database.run(() => readConversation(sessionId, whole));
  }

  async deleteSession(sessionId: string): Promise<void> {
    const { peers } = this;
    const session = toKey(sessionId);
    const changes = await this.database.transaction(function* () {
      const runs = yield* removeSession(session);
      const removed = runs.map((run) => ({ run, session, isNew: false, requested: false, becameDue: false }));
      for (const change of removed) yield* peers.announce(change);
      return removed;
    }, true);
    for (const change of changes) peers.committed?.(change);
  }

  watch(runId: string, watcher: RunWatcher): Promise<() => void> {
    return this.peers.watch(toKey(runId), watcher);
  }

  publish(runId: string, event: string): void {
    if (this.isOpen) this.outbox.add(toKey(runId), event);
  }

  private async write(kind: WriteKind, work: (write: Write) => Work<Written>): Promise<RunRecord> {
    const { clock, peers } = this;
    const stamp = newStamp();
    const { run, change } = await this.database.transaction(function* () {
      const { run, becameDue } = yield* work({ stamp, now: clock.now() });
      const change: RunChange = {
        run: toKey(run.id),
        session: toKey(run.sessionId),
        isNew: kind === 'submit',
        requested: kind !== 'claimed' && run.status === 'queued',
        becameDue,
      };
      yield* peers.announce(change);
      return { run, change };
    }, true);
    peers.committed?.(change);
    return run;
  }

  private async claim(session: string, entitled: (runKey: string) => Work<boolean>): Promise<Claim | undefined> {
    await this.shareTime();
    const stamp = newStamp();
    const work = () => claimHead(session, entitled, { stamp, now: this.clock.now() });
    let claimed;
    try {
      claimed = await this.database.transaction(work);
    } catch (error) {
      if (!(error instanceof DamagedRecord)) throw error;
      await this.setAside(error.keys);
      return this.claim(session, entitled);
    }
    if (!claimed) return undefined;
    const { run, takenOver, number } = claimed;
    let { lastSeq } = claimed;
    const check = (held: boolean): void => {
      if (!held) throw new FencedError(run.id);
    };
    const append = (entries: readonly Entry[], durable: boolean): void | Promise<void> => {
      const seq = ++lastSeq;
      const held = this.database.run(() => appendBatch(number, stamp, seq, entries), durable);
      return typeof held === 'boolean' ? check(held) : held.then(check);
    };
    return {
      run,
      takenOver,
      // The turn comes before the write, so that nothing comes between the fence and the code that it guards.
      append: (entries, durable) => this.shareTime()?.then(() => append(entries, durable)) ?? append(entries, durable),
      update: async (change) => {
        await this.outbox.flush();
        return this.write('claimed', (write) => changeRun(run.id, change, write, stamp));
      },
    };
  }

  private async mindingDamage<T>(read: () => T | Promise<T>): Promise<T> {
    try {
      return await read();
    } catch (error) {
      if (error instanceof DamagedRecord) await this.setAside(error.keys);
      throw error;
    }
  }

  private async setAside(keys: RunKeys): Promise<void> {
    const { clock, peers } = this;
    const change = await this.database.transaction(function* () {
      const ended = yield* setAside(keys, clock.now());
      const change = ended && { run: keys.id, session: keys.session, isNew: false, requested: false, ...ended };
      if (change) yield* peers.announce(change);
      return change;
    });
    if (change) peers.committed?.(change);
  }

  /** A run whose model and tools answer at once would otherwise never leave the microtask queue on SQLite. */
  private shareTime(): Promise<void> | undefined {
    if (this.database.dialect !== 'sqlite' || performance.now() < this.sliceEnd) return undefined;
    return setImmediate().then(() => {
      this.sliceEnd = performance.now() + TIME_SLICE_MS;
    });
  }
}
