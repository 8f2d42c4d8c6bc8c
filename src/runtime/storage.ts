/** A run's key-value state, as codec text, so that a value reads the same before and after a crash. */
export class Storage {
  private values = new Map<string, { readonly text: string; readonly seq: number }>();
  /** The keys set since this storage was forked. */
  readonly written = new Set<string>();

  /** `depth` tells this storage's journal entries from those of its forks. */
  constructor(readonly depth: number) {}

  get(key: string): string | undefined {
    return this.values.get(key)?.text;
  }

  /** `seq` is the position of a replayed write, which must not undo a later one. */
  set(key: string, text: string, seq = Infinity): void {
    if (seq < (this.values.get(key)?.seq ?? 0)) return;
    this.values.set(key, { text, seq: seq === Infinity ? Number.MAX_SAFE_INTEGER : seq });
    this.written.add(key);
  }

  fork(): Storage {
    const fork = new Storage(this.depth + 1);
    for (const [key, { text }] of this.values) fork.values.set(key, { text, seq: 0 });
    return fork;
  }
}
