import { clearTimeout, setImmediate, setTimeout } from 'node:timers';
import type { EntryType } from './entry';
import type { Numbered, Past } from './past';

/** How long replay waits for the code to ask for the journal's next step before it calls that a divergence. */
const PATIENCE_MS = 1500;
/** User code may do slow work between its steps, so it also gets a multiple of the time that it took before. */
const SLOWER = 5;
const MAX_EXTRA_MS = 60_000;
/** Patience is spent in ticks, so that a blocked event loop uses up only one. */
const TICK_MS = 100;

/** Takes items out in order, or out of order, in constant time. */
class Queue<T> {
  private readonly items: T[] = [];
  private next = 0;

  push(item: T): void {
    this.items.push(item);
  }

  take(available: (item: T) => boolean): T | undefined {
    while (this.next < this.items.length) {
      const item = this.items[this.next++];
      if (available(item)) return item;
    }
    return undefined;
  }
}

/**
 * Matches what one restarted body asks for with what it did before. Results are released in the order they were
 * committed, a turn of the event loop apart, so that concurrent chains in the body interleave as they did then.
 */
export class Replay {
  readonly unclaimed: Set<Past>;
  readonly unclaimedChanges: Set<Numbered>;
  private readonly steps = new Map<string, Queue<Past>>();
  private readonly changes = new Map<string, Queue<Numbered>>();
  private required: number;
  private readonly ends: Past[];
  private released = 0;
  private releasing = false;
  private readonly turns = new Map<Past, () => void>();
  private readonly restarts = new Map<Past, () => void>();
  private afterEnds: (() => void)[] = [];
  private afterAll: (() => void)[] = [];
  private wanted?: string;
  private patience?: NodeJS.Timeout;

  constructor(
    private readonly past: Past,
    private readonly stalled: (expected: Past, wanted: string | undefined) => void,
    private readonly isUserCode: () => boolean,
  ) {
    this.unclaimed = new Set(past.children);
    this.unclaimedChanges = new Set(past.changes);
    for (const child of past.children) {
      enqueue(this.steps, child.name, child);
      if (child.opened.entry.data) enqueue(this.steps, `${child.name}\n${child.opened.entry.data}`, child);
    }
    for (const change of past.changes) enqueue(this.changes, `${change.entry.type}:${change.entry.name}`, change);
    const required = past.children.filter((child) => !child.optional);
    this.required = required.length;
    this.ends = required.filter((child) => child.end).sort((a, b) => a.end!.seq - b.end!.seq);
  }

  /** The first step that the code has yet to ask for. */
  get missing(): Past | undefined {
    if (this.required > 0) for (const step of this.unclaimed) if (!step.optional) return step;
    return undefined;
  }

  get caughtUp(): boolean {
    return this.required === 0 && this.released === this.ends.length;
  }

  /** Prefers the step with the same hint, and settles for the name, because a reworded prompt is no divergence. */
  claim(name: string, hint: string): Past | undefined {
    const free = (step: Past): boolean => this.unclaimed.delete(step);
    const step = this.steps.get(`${name}\n${hint}`)?.take(free) ?? this.steps.get(name)?.take(free);
    if (step && !step.optional) this.required--;
    if (step) this.advance();
    return step;
  }

  claimChange(type: EntryType, name: string): Numbered | undefined {
    return this.changes.get(`${type}:${name}`)?.take((change) => this.unclaimedChanges.delete(change));
  }

  /** Resolves when it is this ended step's turn. */
  turn(step: Past): Promise<void> {
    return step.optional ? this.afterResults() : this.wait((resolve) => this.turns.set(step, resolve));
  }

  /** Nothing if the results that came before this unfinished step are all out; else resolves once they are. */
  beforeRestart(step: Past): Promise<void> | undefined {
    if (!this.owesResultBefore(step)) return undefined;
    return this.wait((resolve) => this.restarts.set(step, resolve));
  }

  /** Resolves when every recorded result is out, since whatever ends now ended after them. */
  afterResults(): Promise<void> {
    return this.wait((resolve) => this.afterEnds.push(resolve));
  }

  /** Resolves when a step that the journal lacks may start: once the journal has nothing else to offer. */
  afterJournal(name: string): Promise<void> {
    this.wanted ??= name;
    return this.wait((resolve) => this.afterAll.push(resolve));
  }

  abandon(): void {
    clearTimeout(this.patience);
  }

  private owesResultBefore(step: Past): boolean {
    return (this.ends.at(this.released)?.end?.seq ?? Infinity) < step.opened.seq;
  }

  private wait(register: (resolve: () => void) => void): Promise<void> {
    return new Promise((resolve) => {
      register(resolve);
      this.advance();
    });
  }

  private advance(): void {
    clearTimeout(this.patience);
    if (this.releasing) return;
    for (const [step, restart] of this.restarts) {
      if (this.owesResultBefore(step)) continue;
      this.restarts.delete(step);
      restart();
    }
    const next = this.ends.at(this.released);
    const release = next && this.turns.get(next);
    if (next && release) {
      this.releasing = true;
      setImmediate(() => {
        this.releasing = false;
        this.turns.delete(next);
        this.released++;
        release();
        this.advance();
      });
      return;
    }
    if (!next) for (const resolve of this.afterEnds.splice(0)) resolve();
    if (this.caughtUp) for (const resolve of this.afterAll.splice(0)) resolve();
    if (this.turns.size + this.restarts.size + this.afterEnds.length + this.afterAll.length > 0) {
      const { opened, children } = this.past;
      const took = this.isUserCode() ? (children.at(-1)?.opened ?? opened).entry.at - opened.entry.at : 0;
      this.stallAfter(PATIENCE_MS + Math.min(Math.max(took, 0) * SLOWER, MAX_EXTRA_MS), next);
    }
  }

  private stallAfter(ms: number, next: Past | undefined): void {
    if (ms <= 0) this.stalled(next ?? this.missing!, this.wanted);
    else this.patience = setTimeout(() => this.stallAfter(ms - TICK_MS, next), TICK_MS);
  }
}

function enqueue<T>(queues: Map<string, Queue<T>>, key: string, item: T): void {
  let queue = queues.get(key);
  if (!queue) queues.set(key, (queue = new Queue()));
  queue.push(item);
}
