import type { Entry } from '../journal/entry';
import { memoryStore } from '../journal/memory-store';
import type { Claim, Store } from '../journal/store';
import { StoreError } from '../journal/store-errors';

/**
 * A memory store whose process dies at a chosen moment. Each write has a moment before it, when the code since the last
 * write has had its effects, and one after each of its entries. From then on no write returns.
 */
export class CrashingStore {
  readonly store = memoryStore();
  /** Resolves, with the moment in words, if the crash comes. */
  readonly crashed: Promise<string>;
  private dead = false;
  private die!: (moment: string) => void;
  private readonly frozen: Promise<never>;
  private thaw!: (error: Error) => void;

  constructor(private momentsLeft: number) {
    this.crashed = new Promise((resolve) => (this.die = resolve));
    this.frozen = new Promise((_, reject) => (this.thaw = reject));
    this.frozen.catch(() => {});
    const { dispatcher } = this.store;
    const start = dispatcher.start.bind(dispatcher);
    dispatcher.start = (advance) =>
      start((claimNext) =>
        advance(async () => {
          const claim = this.dead ? undefined : await claimNext();
          return claim && this.guard(claim);
        }),
      );
  }

  /** What a new process would find. */
  async remains(): Promise<Store> {
    const copy = memoryStore();
    const runs = await this.store.list({ limit: Infinity });
    for (const run of runs.reverse()) await copy.submit(run, await this.store.read(run.id));
    return copy;
  }

  /** Fails the writes that hang, so that the dead app can be closed. */
  release(): void {
    this.thaw(new StoreError('The process is dead.'));
  }

  private guard(claim: Claim): Claim {
    return {
      ...claim,
      append: (entries, durable) => {
        if (entries.length === 0) return this.dead ? this.frozen : claim.append(entries, durable);
        if (this.dies(() => `before ${describe(entries[0])}`)) return this.frozen;
        for (const entry of entries) {
          void claim.append([entry], durable);
          if (this.dies(() => `after ${describe(entry)}`)) return this.frozen;
        }
      },
      update: (change) => (this.dead ? this.frozen : claim.update(change)),
    };
  }

  private dies(moment: () => string): boolean {
    if (!this.dead && this.momentsLeft-- === 0) {
      this.dead = true;
      this.die(moment());
    }
    return this.dead;
  }
}

function describe({ type, key, name }: Entry): string {
  return `the "${type}" entry of step ${key}${name && ` (${name})`}`;
}
