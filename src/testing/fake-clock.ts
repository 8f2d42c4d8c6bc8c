import { Clock } from '../journal/clock';

/** A clock that moves only when told to. Use it with `overrideProvider(Clock).useValue(clock)`. */
export class FakeClock extends Clock {
  #now: number;
  readonly #timers = new Set<{ readonly due: number; readonly callback: () => void }>();

  constructor(start: Date | number = 0) {
    super();
    this.#now = Number(start);
  }

  override now(): number {
    return this.#now;
  }

  override after(ms: number, callback: () => void): () => void {
    const timer = { due: this.#now + Math.max(0, ms), callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  /** Moves the time on, and fires the timers that fall due on the way, in order. */
  advance(ms: number): void {
    const end = this.#now + ms;
    for (;;) {
      const [next] = [...this.#timers].filter(({ due }) => due <= end).sort((a, b) => a.due - b.due);
      if (!next) break;
      this.#timers.delete(next);
      this.#now = next.due;
      next.callback();
    }
    this.#now = end;
  }
}
