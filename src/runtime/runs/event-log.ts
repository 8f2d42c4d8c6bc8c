import { HeddleError } from '../../errors/heddle-error';
import type { RunEvent } from '../events';

/** How many events are kept for a reader who has yet to come, and for one who has fallen behind. */
const KEPT = 10_000;
const MAX_LAG = 500_000;

/** The recent events of one stretch of a run, for any number of readers. The run never waits for them. */
export class EventLog {
  private events: RunEvent[] = [];
  /** How many events have been dropped from the front. */
  private dropped = 0;
  private readonly readers = new Set<{ position: number }>();
  private wakers: (() => void)[] = [];
  private closed = false;

  readonly push = (event: RunEvent): void => {
    // A request would keep its whole run in memory.
    const kept = event.type === 'llmCallStarting' ? { ...event, request: undefined } : event;
    if (this.events.push(kept) % (2 * KEPT) === 0) this.trim();
    if (this.wakers.length > 0) this.wake();
  };

  close(): void {
    this.closed = true;
    this.wake();
  }

  /** Hand-written, because `return()` on an async generator waits for the next event before it takes effect. */
  read(after = 0): Required<Pick<AsyncIterator<RunEvent, undefined>, 'next' | 'return'>> {
    const reader = { position: this.dropped };
    this.readers.add(reader);
    const end = async (): Promise<IteratorReturnResult<undefined>> => {
      this.readers.delete(reader);
      this.wake();
      return { done: true, value: undefined };
    };
    const next = async (): Promise<IteratorResult<RunEvent, undefined>> => {
      while (this.readers.has(reader)) {
        if (reader.position < this.dropped) {
          this.readers.delete(reader);
          throw new HeddleError(
            'SLOW_READER',
            `A reader fell more than ${MAX_LAG} events behind its run. Read faster, or use run.outcome().`,
          );
        }
        const value = this.events[reader.position - this.dropped];
        if (!value && this.closed) break;
        if (!value) await new Promise<void>((resolve) => this.wakers.push(resolve));
        else reader.position++;
        if (value && value.seq > after) return { done: false, value };
      }
      return end();
    };
    return { next, return: end };
  }

  private wake(): void {
    const { wakers } = this;
    this.wakers = [];
    for (const wake of wakers) wake();
  }

  private trim(): void {
    const total = this.dropped + this.events.length;
    let keepFrom = total - KEPT;
    for (const { position } of this.readers) if (total - position < MAX_LAG) keepFrom = Math.min(keepFrom, position);
    if (keepFrom <= this.dropped) return;
    this.events = this.events.slice(keepFrom - this.dropped);
    this.dropped = keepFrom;
  }
}
