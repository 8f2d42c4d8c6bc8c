import { AsyncLocalStorage } from 'node:async_hooks';
import type { Wake } from './job-queue';

const MAX_DEPTH = 5;

interface Slot {
  readonly wake: Wake;
  done?: Promise<void>;
  startedRuns: boolean;
}

/**
 * The jobs that a worker has, and how many more it may take. A tool may start a run and wait for it, so a worker whose
 * slots were all held by such parents would wait for ever. Each depth of nesting therefore has slots of its own.
 */
export class Slots {
  private readonly taken = new Set<Slot>();
  // Only a hint for scheduling: where the context is lost, a run queues like any other.
  private readonly current = new AsyncLocalStorage<Slot>();

  constructor(private readonly concurrency: number) {}

  wakes(): Wake[] {
    return Array.from(this.taken, (slot) => slot.wake);
  }

  /** Resolves when the jobs taken so far have ended: all of them, or those of one session. */
  ended(session?: string): Promise<unknown> {
    const slots = [...this.taken].filter(({ wake }) => session === undefined || wake.data.session === session);
    return Promise.all(slots.map((slot) => slot.done));
  }

  /** `handle` must not reject. */
  take(wake: Wake, handle: () => Promise<void>): Promise<void> {
    const slot: Slot = { wake, startedRuns: false };
    slot.done = this.current.run(slot, handle).then(() => void this.taken.delete(slot));
    this.taken.add(slot);
    return slot.done;
  }

  /** How many jobs there is room for, from which depth down. */
  room(): { count: number; minDepth: number } | undefined {
    const slots = [...this.taken];
    const deepest = slots.some((slot) => slot.startedRuns) ? MAX_DEPTH : 0;
    for (let minDepth = 0; minDepth <= deepest; minDepth++) {
      const count = this.concurrency - slots.filter(({ wake }) => wake.data.depth >= minDepth).length;
      if (count > 0) return { count, minDepth };
    }
    return undefined;
  }

  /** The depth of a run that the caller is starting: 0 unless the caller is itself part of a run. */
  startRun(): number {
    const parent = this.current.getStore();
    if (!parent || !this.taken.has(parent)) return 0;
    parent.startedRuns = true;
    return Math.min(parent.wake.data.depth + 1, MAX_DEPTH);
  }

  close(): void {
    this.current.disable();
  }
}
