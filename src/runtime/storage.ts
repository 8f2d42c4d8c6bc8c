interface Stored {
  readonly text: string;
  readonly seq: number;
  /** It came with the fork, and has not been set since. */
  readonly inherited: boolean;
}

/** A run's key-value state, as codec text, so that a value reads the same before and after a crash. */
export class Storage {
  /** Most runs store nothing. */
  private values?: Map<string, Stored>;

  /** `depth` tells this storage's journal entries from those of its forks. */
  constructor(readonly depth: number) {}

  /** The keys set since this storage was forked. */
  get written(): string[] {
    return [...(this.values ?? [])].flatMap(([key, { inherited }]) => (inherited ? [] : key));
  }

  get(key: string): string | undefined {
    return this.values?.get(key)?.text;
  }

  /** `seq` is the position of a replayed write, which must not undo a later one. */
  set(key: string, text: string, seq = Infinity): void {
    if (seq < (this.values?.get(key)?.seq ?? 0)) return;
    (this.values ??= new Map()).set(key, { text, seq: Math.min(seq, Number.MAX_SAFE_INTEGER), inherited: false });
  }

  fork(): Storage {
    const fork = new Storage(this.depth + 1);
    for (const [key, { text }] of this.values ?? [])
      (fork.values ??= new Map()).set(key, { text, seq: 0, inherited: true });
    return fork;
  }
}
