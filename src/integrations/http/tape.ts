import type { ShownOutcome } from './client-view';

export interface Frame {
  /** Grows along the tape. It is the event's `seq`, unless the clocks of two workers disagree. */
  readonly id: number;
  readonly json: string;
}

/** How a stream ends: with the run at rest, or with the reason why this process cannot follow it. */
export type Ending = ShownOutcome | { readonly status: 'unknown'; readonly error: { code: string; message: string } };

const FRAME_OVERHEAD = 64;
const BATCH_SIZE = 32 * 1024;

/** A run's recent events as clients see them. Readers keep only a position, so a slow one holds nothing in memory. */
export class Tape {
  size = 0;
  lastId = 0;
  /** The newest id that has been dropped. */
  droppedId = 0;
  /** How many stretches of the run are being recorded or wait their turn. */
  recording = 0;
  turn: Promise<void> = Promise.resolve();
  ending?: Ending;
  /** Some client has been sent the ending. */
  delivered = false;
  private frames: Frame[] = [];
  private readonly wakers = new Set<() => void>();

  constructor(private readonly maxSize: number) {}

  push(seq: number, json: string): void {
    this.lastId = Math.max(seq, this.lastId + 1);
    if (this.size > this.maxSize) this.shrinkTo(this.maxSize * 0.75);
    this.frames.push({ id: this.lastId, json });
    this.size += json.length + FRAME_OVERHEAD;
    this.wake();
  }

  /** The next few frames after an id. */
  after(id: number): Frame[] {
    const { frames } = this;
    let [low, high] = [0, frames.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (frames[middle].id <= id) low = middle + 1;
      else high = middle;
    }
    for (let size = 0; high < frames.length && size < BATCH_SIZE; high++) size += frames[high].json.length;
    return frames.slice(low, high);
  }

  shrinkTo(size: number): void {
    let count = 0;
    for (; this.size > size; count++) {
      this.size -= this.frames[count].json.length + FRAME_OVERHEAD;
      this.droppedId = this.frames[count].id;
    }
    this.frames = this.frames.slice(count);
  }

  /** Calls `waker` at each change, until the returned function is called. */
  watch(waker: () => void): () => void {
    this.wakers.add(waker);
    return () => void this.wakers.delete(waker);
  }

  wake(): void {
    for (const waker of this.wakers) waker();
  }
}
