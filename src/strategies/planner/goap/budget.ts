import { performance } from 'node:perf_hooks';
import { UNSET } from './cost';
import type { SearchLimits } from './problem';

const SLICE_MS = 3;
const MAX_STATES = 1_000_000;

/** Ends a search from wherever it is. It never reaches users. */
export class LimitReached {
  constructor(
    readonly limit: keyof SearchLimits,
    readonly value: number,
  ) {}
}

/** Meters one search, and tells it when to let other work run. */
export class Budget {
  private states = 0;
  private bytes = 0;
  private leftMs = UNSET;
  private sliceStart = performance.now();
  private maxStates: number;
  private readonly maxBytes: number;
  private readonly timeoutMs: number;

  constructor(
    private readonly limits: SearchLimits = {},
    private readonly signal?: AbortSignal,
  ) {
    this.maxStates = limits.maxStates ?? MAX_STATES;
    this.maxBytes = limits.maxBytes ?? 256 * 2 ** 20;
    this.timeoutMs = limits.timeoutMs ?? 10_000;
    this.leftMs = this.timeoutMs;
    signal?.throwIfAborted();
  }

  addState(bytes: number): void {
    if (++this.states > this.maxStates) throw new LimitReached('maxStates', this.maxStates);
    this.addBytes(bytes);
  }

  addBytes(bytes: number): void {
    this.bytes += bytes;
    if (this.bytes > this.maxBytes) throw new LimitReached('maxBytes', this.maxBytes);
  }

  /** Starts another attempt, which may keep `states` at most. The time of earlier ones stays spent. */
  restart(states = Infinity): void {
    this.maxStates = Math.min(states, this.limits.maxStates ?? MAX_STATES);
    this.states = 0;
    this.bytes = 0;
  }

  /** Whether the caller should `yield* pause()`. */
  get due(): boolean {
    return performance.now() - this.sliceStart >= SLICE_MS;
  }

  *pause(): Generator<void, void, void> {
    this.leftMs -= performance.now() - this.sliceStart;
    if (this.leftMs < 0) throw new LimitReached('timeoutMs', this.timeoutMs);
    yield;
    this.signal?.throwIfAborted();
    this.sliceStart = performance.now();
  }
}
