import { toError } from '../errors/to-error';
import type { EventType, Listener, RunEvent } from './events';

/** Who hears an agent's events. No listener can delay or fail a run. */
export class Listeners {
  private readonly byType = new Map<EventType, Listener[]>();
  private readonly forAll: Listener[] = [];
  private readonly unfinished = new Set<Promise<unknown>>();

  add(type: EventType | '*', listener: Listener): void {
    if (type === '*') this.forAll.push(listener);
    else this.byType.set(type, [...(this.byType.get(type) ?? []), listener]);
  }

  get any(): boolean {
    return this.forAll.length + this.byType.size > 0;
  }

  /** Whether anyone asked for this type by name. */
  names(type: EventType): boolean {
    return this.byType.has(type);
  }

  hears(type: EventType): boolean {
    return this.forAll.length > 0 || this.byType.has(type);
  }

  notify(event: RunEvent): void {
    for (const listener of this.forAll) this.call(listener, event);
    for (const listener of this.byType.get(event.type) ?? []) this.call(listener, event);
  }

  /** Waits for asynchronous listeners. */
  async finished(): Promise<void> {
    await Promise.all(this.unfinished);
  }

  private call(listener: Listener, event: RunEvent): void {
    try {
      const result = listener(event) as PromiseLike<unknown> | undefined;
      if (typeof result?.then !== 'function') return;
      const work: Promise<unknown> = Promise.resolve(result)
        .catch((error) => warn(event, error))
        .finally(() => this.unfinished.delete(work));
      this.unfinished.add(work);
    } catch (error) {
      warn(event, error);
    }
  }
}

function warn(event: RunEvent, thrown: unknown): void {
  const error = toError(thrown);
  process.emitWarning(`A listener for ${event.type} threw: ${error.message}`, {
    type: 'HeddleWarning',
    detail: error.stack,
  });
}
