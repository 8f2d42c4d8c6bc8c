import { HttpError } from './http-error';
import type { HttpLimits } from './options';

/** A run that is queued behind an approval which nobody gives must not count for ever. */
const LEASE_MS = 3_600_000;

/** Counts the runs under way, for each user and in all. */
export class RunSlots {
  private readonly byUser = new Map<string, number>();
  private total = 0;

  constructor(private readonly limits: HttpLimits) {}

  /** Throws a 429 if there is no room. Returns the function that frees the slot. */
  take(user: string): () => void {
    const { runs, runsPerUser } = this.limits;
    if ((this.byUser.get(user) ?? 0) >= runsPerUser) {
      throw tooMany(`You have ${runsPerUser} runs under way. Wait for one, or cancel it.`);
    }
    if (this.total >= runs) throw tooMany('The server has too many runs under way. Try again shortly.');
    let held = true;
    const free = (): void => {
      if (held) this.count(user, -1);
      held = false;
      clearTimeout(lease);
    };
    const lease = setTimeout(free, LEASE_MS).unref();
    this.count(user, 1);
    return free;
  }

  private count(user: string, change: number): void {
    const count = (this.byUser.get(user) ?? 0) + change;
    if (count > 0) this.byUser.set(user, count);
    else this.byUser.delete(user);
    this.total += change;
  }
}

function tooMany(message: string): HttpError {
  return new HttpError(429, 'TOO_MANY_RUNS', message, { 'retry-after': '1' });
}
