import type { Clock } from './clock';
import type { Claim, ClaimNext, Dispatcher } from './store';

const RETRY_MS = 1000;

/** Advances sessions inside this process, each session one call at a time. */
export class LocalDispatcher implements Dispatcher {
  private advance?: (claimNext: ClaimNext) => Promise<void>;
  private readonly active = new Map<string, Promise<void>>();
  /** Sessions woken while they were being advanced, or while the dispatcher was not running. */
  private readonly woken = new Set<string>();
  private readonly timers = new Map<string, () => void>();

  constructor(
    private readonly claim: (sessionId: string) => Promise<Claim | undefined>,
    private readonly clock: () => Clock,
  ) {}

  async start(advance: (claimNext: ClaimNext) => Promise<void>): Promise<void> {
    this.advance = advance;
    for (const sessionId of [...this.woken]) this.wake(sessionId);
  }

  async stop(): Promise<void> {
    this.advance = undefined;
    await Promise.all(this.active.values());
    for (const cancel of this.timers.values()) cancel();
    this.timers.clear();
  }

  wake(sessionId: string): void {
    if (!this.advance || this.active.has(sessionId)) {
      this.woken.add(sessionId);
      return;
    }
    this.woken.delete(sessionId);
    this.wakeAt(sessionId, undefined);
    const ended = (): void => {
      this.active.delete(sessionId);
      if (this.woken.has(sessionId)) this.wake(sessionId);
    };
    // The runtime has already given the error to whoever awaits the run.
    const failed = (): void => {
      this.active.delete(sessionId);
      this.wakeAt(sessionId, this.clock().now() + RETRY_MS);
    };
    this.active.set(sessionId, this.advance(() => this.claim(sessionId)).then(ended, failed));
  }

  /** Sets or clears the session's one timer. */
  wakeAt(sessionId: string, time: number | undefined): void {
    this.timers.get(sessionId)?.();
    this.timers.delete(sessionId);
    if (time === undefined) return;
    const clock = this.clock();
    this.timers.set(
      sessionId,
      clock.after(time - clock.now(), () => this.wake(sessionId), { background: true }),
    );
  }
}
