const GATHER_MS = 10;

/** Gathers published events for a moment, so that a stream of small deltas costs few writes. */
export class Outbox {
  private gathered = new Map<string, string[]>();
  private timer?: NodeJS.Timeout;
  private sending: Promise<void> = Promise.resolve();

  constructor(private readonly send: (eventsByRun: ReadonlyMap<string, readonly string[]>) => unknown) {}

  add(runKey: string, event: string): void {
    const events = this.gathered.get(runKey);
    if (events) events.push(event);
    else this.gathered.set(runKey, [event]);
    this.timer ??= setTimeout(() => void this.flush(), GATHER_MS);
  }

  /** Resolves when everything added so far has been sent, in order, or given up. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.gathered.size > 0) this.sending = this.sending.then(() => this.sendGathered());
    return this.sending;
  }

  private async sendGathered(): Promise<void> {
    const batch = this.gathered;
    this.gathered = new Map();
    try {
      if (batch.size > 0) await this.send(batch);
    } catch {
      // Events are not kept: a watcher that misses some still gets the outcome from the record.
    }
  }
}
