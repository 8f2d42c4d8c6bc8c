/** Heddle's source of time. Inject it, and override it in tests. */
export class Clock {
  /** Epoch milliseconds. */
  now(): number {
    return Date.now();
  }

  /** Calls back once after `ms`, and returns a function that cancels. A `background` timer keeps no process alive. */
  after(ms: number, callback: () => void, options?: { background?: boolean }): () => void {
    let timer: NodeJS.Timeout;
    const wait = (left: number): void => {
      timer = left > LONGEST_TIMER ? setTimeout(wait, LONGEST_TIMER, left - LONGEST_TIMER) : setTimeout(callback, left);
      if (options?.background) timer.unref();
    };
    wait(Math.max(0, ms));
    return () => clearTimeout(timer);
  }
}

// Node fires a longer timer at once.
const LONGEST_TIMER = 2 ** 31 - 1;
