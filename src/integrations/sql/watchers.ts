import type { RunWatcher } from '../../journal/store';

/** This process's watchers, by topic. */
export class Watchers {
  private readonly byTopic = new Map<string, Set<RunWatcher>>();

  topics(): string[] {
    return [...this.byTopic.keys()];
  }

  get isEmpty(): boolean {
    return this.byTopic.size === 0;
  }

  /** Returns a function that removes the watcher, and calls `emptied` if it was the topic's last. */
  add(topic: string, watcher: RunWatcher, emptied: () => void): () => void {
    const watchers = this.byTopic.get(topic) ?? new Set();
    this.byTopic.set(topic, watchers.add(watcher));
    return () => {
      if (!watchers.delete(watcher) || watchers.size > 0) return;
      this.byTopic.delete(topic);
      emptied();
    };
  }

  changed(topic: string): void {
    for (const watcher of [...(this.byTopic.get(topic) ?? [])]) watcher.changed();
  }

  events(topic: string, events: readonly string[]): void {
    for (const watcher of [...(this.byTopic.get(topic) ?? [])]) watcher.events(events);
  }

  clear(): void {
    for (const watchers of this.byTopic.values()) watchers.clear();
    this.byTopic.clear();
  }
}
