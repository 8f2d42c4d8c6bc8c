import { get, readEvents } from './api';
import type { RunDetail, RunEvent } from './types';

const REFRESH_MS = 80;
const QUEUED_MS = 300;
const RESTING_MS = 1500;

/** Keeps one run up to date. The steps are the journal's; events say when to read them again, and add what it lacks. */
export class RunWatch {
  run?: RunDetail;
  error?: Error;
  /** The words of the reply that is being written. */
  text = '';
  /** Why each plan was made, by its step. */
  readonly reasons = new Map<string, string>();
  readonly listeners = new Set<() => void>();
  private readonly stopped = new AbortController();
  private lastEventId = '0';
  private partId = '';
  private stale = false;
  private refreshing?: Promise<void>;
  private endRest = (): void => {};

  constructor(private readonly id: string) {
    void this.follow();
  }

  /** For when this page has just changed the run. */
  wake(): void {
    this.endRest();
    void this.refresh();
  }

  stop(): void {
    this.stopped.abort();
  }

  private async follow(): Promise<void> {
    const { signal } = this.stopped;
    await this.refresh();
    while (!signal.aborted) {
      // A few queued runs with a stream each would leave no connection for the answer that they are queued behind.
      if (this.run?.status === 'queued') {
        await this.rest(QUEUED_MS).then(() => this.refresh());
        continue;
      }
      // A run of an agent that this app lacks has steps but no events, and a real failure shows in `refresh`.
      await readEvents(this.id, this.lastEventId, signal, (event, id) => this.hear(event, id)).catch(() =>
        this.refresh(),
      );
      await this.refreshing;
      if (this.run?.status === 'finished' || this.run?.status === 'cancelled') return;
      await this.rest(RESTING_MS);
    }
  }

  private rest(ms: number): Promise<void> {
    return new Promise((resolve) => setTimeout((this.endRest = resolve), ms));
  }

  private hear(event: RunEvent, id: string | undefined): void {
    this.lastEventId = id ?? this.lastEventId;
    if (event.type === 'textDelta') {
      this.text = event.partId === this.partId ? this.text + event.text : event.text;
      this.partId = event.partId;
      return this.changed();
    }
    if (event.type === 'llmCallStarting') this.text = '';
    if (event.type === 'planCreationStarting' && event.reason) this.reasons.set(event.step, event.reason);
    if (!event.type.endsWith('Delta')) void this.refresh();
  }

  /** However many events come, one read is under way at a time, with a pause as long as it took. */
  private refresh(): Promise<void> {
    this.stale = true;
    return (this.refreshing ??= this.readWhileStale());
  }

  private async readWhileStale(): Promise<void> {
    do {
      const began = performance.now();
      this.stale = false;
      try {
        this.run = await get<RunDetail>(`inspect/runs/${this.id}`, this.stopped.signal);
        this.error = undefined;
      } catch (error) {
        this.error = error as Error;
      }
      this.changed();
      await new Promise((resolve) => setTimeout(resolve, Math.max(REFRESH_MS, performance.now() - began)));
    } while (this.stale && !this.stopped.signal.aborted);
    this.refreshing = undefined;
  }

  private changed(): void {
    for (const listener of this.listeners) listener();
  }
}
