import { Clock } from './clock';
import { type Entry, isConversation } from './entry';
import { LocalDispatcher } from './local-dispatcher';
import { isDue, isOver, type RunRecord } from './run-record';
import type { Claim, RunFilter, Store } from './store';
import { FencedError, RunNotFoundError, SessionOwnerError } from './store-errors';

export interface MemoryStoreOptions {
  /** How many idle sessions to keep: 10,000 by default. */
  readonly maxSessions?: number;
  /** How many ended runs without a session to keep: 1,000 by default. */
  readonly maxRuns?: number;
}

interface Slot {
  run: RunRecord;
  readonly journal: Entry[];
  claim?: Claim;
}

interface Session {
  readonly id: string;
  readonly user: string | undefined;
  readonly slots: Slot[];
  /** The runs that are not over, oldest first. */
  readonly queue: Slot[];
  readonly conversation: Entry[];
  size: number;
}

/** Idle sessions, least recently used first. */
interface Pool {
  readonly sessions: Set<Session>;
  readonly maxCount: number;
  readonly maxSize: number;
  size: number;
}

const ENTRY_OVERHEAD = 100;

/** The default store. It forgets the least recently used idle sessions, and never one with a run that is not over. */
export function memoryStore(options: MemoryStoreOptions = {}): Store {
  return new MemoryStore(options);
}

class MemoryStore implements Store {
  readonly durable = false;
  readonly dispatcher = new LocalDispatcher(
    (sessionId) => this.claim(sessionId),
    () => this.clock,
  );
  private clock = new Clock();
  private readonly slots = new Map<string, Slot>();
  private readonly sessions = new Map<string, Session>();
  // Two pools, so that a flood of single runs never pushes out a conversation.
  private readonly conversations: Pool;
  private readonly singles: Pool;

  constructor({ maxSessions = 10_000, maxRuns = 1000 }: MemoryStoreOptions) {
    this.conversations = { sessions: new Set(), maxCount: maxSessions, maxSize: 256e6, size: 0 };
    this.singles = { sessions: new Set(), maxCount: maxRuns, maxSize: 32e6, size: 0 };
  }

  async open(clock: Clock): Promise<void> {
    this.clock = clock;
    for (const session of this.sessions.values()) this.schedule(session);
  }

  async close(): Promise<void> {}

  async submit(run: RunRecord, entries: readonly Entry[] = []): Promise<void> {
    let session = this.sessions.get(run.sessionId);
    if (!session) {
      session = { id: run.sessionId, user: run.user, slots: [], queue: [], conversation: [], size: 0 };
      this.sessions.set(session.id, session);
    }
    if (session.user !== run.user) throw new SessionOwnerError(session.id);
    this.leavePool(session);
    const slot: Slot = { run, journal: [] };
    write(session, slot, entries);
    session.size += run.state.input.length;
    this.slots.set(run.id, slot);
    session.slots.push(slot);
    this.place(session, slot, false);
  }

  async update(runId: string, change: (run: RunRecord) => RunRecord): Promise<RunRecord> {
    const slot = this.slots.get(runId);
    if (!slot) throw new RunNotFoundError(runId);
    const before = slot.run;
    slot.run = change(before);
    if (slot.run.status !== 'running') slot.claim = undefined;
    const session = this.sessions.get(before.sessionId)!;
    if (slot.run.status !== before.status || slot.run.wakeAt !== before.wakeAt) {
      this.leavePool(session);
      this.place(session, slot, !isOver(before.status));
    }
    return slot.run;
  }

  async get(runId: string): Promise<RunRecord | undefined> {
    return this.slots.get(runId)?.run;
  }

  async list({ before, limit = 100, ...wanted }: RunFilter): Promise<RunRecord[]> {
    const runs = Array.from(this.slots.values(), (slot) => slot.run).reverse();
    const from = before === undefined ? 0 : runs.findIndex((run) => run.id === before) + 1 || runs.length;
    const fields = (['status', 'agent', 'user', 'sessionId'] as const).filter((field) => wanted[field] !== undefined);
    return runs
      .slice(from)
      .filter((run) => fields.every((field) => run[field] === wanted[field]))
      .slice(0, limit);
  }

  async read(runId: string): Promise<Entry[]> {
    return this.slots.get(runId)?.journal.slice() ?? [];
  }

  async conversation(sessionId: string, whole = false): Promise<Entry[]> {
    const entries = this.sessions.get(sessionId)?.conversation ?? [];
    return entries.slice(
      whole
        ? 0
        : Math.max(
            0,
            entries.findLastIndex((entry) => entry.type === 'replace'),
          ),
    );
  }

  async deleteSession(sessionId: string): Promise<void> {
    const session = this.sessions.get(sessionId);
    if (session) this.forget(session);
  }

  private async claim(sessionId: string): Promise<Claim | undefined> {
    const session = this.sessions.get(sessionId);
    const slot = session?.queue[0];
    if (!slot) return undefined;
    if (!isDue(slot.run, this.clock.now())) {
      this.dispatcher.wakeAt(sessionId, slot.run.wakeAt);
      return undefined;
    }
    const takenOver = slot.run.status === 'running';
    slot.run = { ...slot.run, status: 'running' };
    const claim: Claim = {
      run: slot.run,
      takenOver,
      append: (entries) => {
        if (slot.claim !== claim) throw new FencedError(slot.run.id);
        write(session, slot, entries);
      },
      update: (change) =>
        slot.claim === claim ? this.update(slot.run.id, change) : Promise.reject(new FencedError(slot.run.id)),
    };
    return (slot.claim = claim);
  }

  /** Puts a run whose status has changed where it now belongs in its session. */
  private place(session: Session, slot: Slot, queued: boolean): void {
    const { status } = slot.run;
    if (!isOver(status) && !queued) session.queue.push(slot);
    if (isOver(status) && queued) session.queue.splice(session.queue.indexOf(slot), 1);
    if (status === 'finished')
      for (const entry of slot.journal) if (isConversation(entry)) session.conversation.push(entry);
    this.schedule(session);
    if (session.queue.length === 0) this.enterPool(session);
  }

  private schedule(session: Session): void {
    const head = session.queue[0]?.run;
    if (head && isDue(head, this.clock.now())) this.dispatcher.wake(session.id);
    else this.dispatcher.wakeAt(session.id, head?.wakeAt);
  }

  private enterPool(session: Session): void {
    const pool =
      session.slots.length === 1 && session.slots[0].run.id === session.id ? this.singles : this.conversations;
    pool.sessions.add(session);
    pool.size += session.size;
    for (const oldest of pool.sessions) {
      if (oldest === session || (pool.sessions.size <= pool.maxCount && pool.size <= pool.maxSize)) break;
      this.forget(oldest);
    }
  }

  private leavePool(session: Session): void {
    if (this.singles.sessions.delete(session)) this.singles.size -= session.size;
    if (this.conversations.sessions.delete(session)) this.conversations.size -= session.size;
  }

  private forget(session: Session): void {
    this.leavePool(session);
    this.sessions.delete(session.id);
    this.dispatcher.wakeAt(session.id, undefined);
    for (const slot of session.slots) {
      slot.claim = undefined;
      this.slots.delete(slot.run.id);
    }
  }
}

function write(session: Session, slot: Slot, entries: readonly Entry[]): void {
  for (const entry of entries) {
    slot.journal.push(entry);
    session.size += entry.data.length + ENTRY_OVERHEAD;
  }
}
