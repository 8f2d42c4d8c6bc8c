import { toError } from '../../errors/to-error';
import type { RunRecord } from '../../journal/run-record';
import type { Store } from '../../journal/store';
import { RunNotFoundError } from '../../journal/store-errors';
import { NO_USAGE } from '../../llm/usage';
import { RunCancelledError } from '../errors';
import { eventFromJson, eventToJson } from '../event-json';
import type { RunEvent } from '../events';
import type { Environment, Execution } from '../execution';
import { Feed, type Result } from './feed';
import { closingEvents, outcomeOf } from './outcome';

/** The runs that this process executes or awaits, kept in step with the store. */
export class Feeds {
  private readonly feeds = new Map<string, Feed>();

  constructor(
    private readonly store: Store,
    private readonly environment: Environment,
  ) {}

  all(): Feed[] {
    return [...this.feeds.values()];
  }

  find(runId: string): Feed | undefined {
    return this.feeds.get(runId);
  }

  open(runId: string): Feed {
    let feed = this.feeds.get(runId);
    if (!feed) {
      const opened = (feed = new Feed(runId));
      this.feeds.set(runId, feed);
      feed.watching = this.store.watch?.(runId, {
        changed: () => void this.refresh(opened),
        events: (events) => events.forEach((event) => opened.log?.push(eventFromJson(event))),
      });
      feed.watching?.catch((error) => opened.execution ?? this.fail(opened, error));
    }
    return feed;
  }

  /** The feed of a stored run. It settles at once if the run is at rest. */
  follow(runId: string): Feed {
    const feed = this.open(runId);
    void this.refresh(feed);
    return feed;
  }

  /** Changes a run in the store. Until the write is over, no older record can settle the run's feed. */
  async write<T>(feed: Feed, write: () => Promise<T>): Promise<T> {
    feed.writes++;
    try {
      if (feed.watching) await feed.watching;
      return await write();
    } finally {
      feed.writes--;
      feed.version++;
      void this.refresh(feed);
    }
  }

  /** Connects an execution's events to its readers here, and to those elsewhere if the record says there are any. */
  connect(feed: Feed, execution: Execution, run: RunRecord): void {
    if (run.state.watched && this.store.publish) {
      execution.reader = (event) => {
        feed.log?.push(event);
        this.store.publish!(run.id, eventToJson(event));
      };
    } else if (feed.log) {
      execution.reader ??= feed.log.push;
    }
  }

  settle(feed: Feed, result: Result, closing?: () => readonly RunEvent[]): void {
    if (feed.result) return;
    this.feeds.delete(feed.runId);
    feed.settle(result, closing);
  }

  fail(feed: Feed, error: unknown): void {
    this.settle(feed, { status: 'unknown', error: toError(error) });
  }

  /** Reads the record, and settles the feed or stops the execution if it says so. */
  async refresh(feed: Feed): Promise<void> {
    const { version } = feed;
    try {
      if (feed.watching) await feed.watching;
      const run = await this.store.get(feed.runId);
      if (feed.result || feed.writes > 0 || feed.version !== version) return;
      if (feed.execution) {
        if (!run || run.status === 'cancelled')
          feed.execution.halt({ status: 'cancelled', error: new RunCancelledError(feed.runId) });
        else this.connect(feed, feed.execution, run);
        return;
      }
      if (!run) throw new RunNotFoundError(feed.runId);
      const { codec, clock } = this.environment;
      // A question that has expired is about to be settled by whoever advances the run.
      if (run.status === 'waiting' && (run.wakeAt ?? Infinity) <= clock.now()) return;
      const outcome = outcomeOf(run, codec);
      if (outcome)
        this.settle(feed, outcome, () => closingEvents(run, outcome, run.state.usage ?? NO_USAGE, clock.now()));
    } catch (error) {
      if (!feed.execution) this.fail(feed, error);
    }
  }
}
