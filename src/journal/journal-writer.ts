import type { Entry } from './entry';
import type { Claim } from './store';

/** Buffers a run's entries and commits them in groups, one write at a time. */
export class JournalWriter {
  private buffer: Entry[] = [];
  private writing?: Promise<void>;
  private queued?: Promise<void>;
  /** Settles when the store has answered, whereas `writing` never does after a failure. */
  private underWay?: Promise<void>;
  private failure?: { readonly error: unknown };
  private durable = false;
  private finished = false;

  /** `failed` decides what the callers of a failed write see. */
  constructor(
    private readonly claim: Claim,
    private readonly failed: (error: unknown) => Promise<void>,
  ) {}

  add(entry: Entry): void {
    this.buffer.push(entry);
  }

  /** Notes that user code begins in a step, within the step's `start` entry if that is the last one and still unwritten. */
  addBegin(key: string, at: number): void {
    const last = this.buffer.at(-1);
    if (last?.type === 'start' && last.key === key) {
      this.buffer[this.buffer.length - 1] = { type: 'begin', key, name: last.name, data: last.data, depth: -1, at };
    } else {
      this.buffer.push({ type: 'begin', key, name: '', data: '', depth: -1, at });
    }
  }

  /** Commits what has been added. Returns a promise only if the store is asynchronous. */
  flush(durable = false): void | Promise<void> {
    this.durable ||= durable;
    if (!this.writing) return this.write();
    return (this.queued ??= this.writing.then(() => {
      this.queued = undefined;
      return this.flush();
    }));
  }

  /** Commits the rest, and rejects if any write failed. */
  async finish(): Promise<void> {
    this.finished = true;
    await this.underWay;
    if (this.failure) throw this.failure.error;
    if (this.buffer.length > 0) await this.claim.append(this.buffer.splice(0), false);
  }

  private write(): void | Promise<void> {
    if (this.finished) return;
    const { buffer, durable } = this;
    this.buffer = [];
    this.durable = false;
    try {
      const written = this.claim.append(buffer, durable);
      if (!written) return;
      this.writing = written.then(
        () => (this.writing = undefined),
        (error) => this.fail(error),
      );
      this.underWay = written.catch(() => {});
    } catch (error) {
      this.writing = this.fail(error);
    }
    return this.writing;
  }

  private fail(error: unknown): Promise<void> {
    this.failure = { error };
    return this.failed(error);
  }
}
