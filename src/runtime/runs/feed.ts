import type { AsyncResource } from 'node:async_hooks';
import type { Secrets } from '../../journal/secrets';
import type { Execution } from '../execution';
import type { RunEvent } from '../events';
import { EventLog } from './event-log';
import type { Outcome } from './outcome';

/** A run's outcome, or the error that keeps this process from learning it. */
export type Result = Outcome | { readonly status: 'unknown'; readonly error: Error };

function known(result: Result): Outcome {
  if (result.status === 'unknown') throw result.error;
  return result;
}

/** What this process holds of a run until it next comes to rest, wherever it executes. A run at rest has no feed. */
export class Feed {
  readonly rest: Promise<Result>;
  result?: Result;
  log?: EventLog;
  secrets?: Secrets;
  /** The async context of whoever set the run going, such as their trace. */
  caller?: AsyncResource;
  /** Set while this process executes the run. */
  execution?: Execution;
  /** Writes of this process that are under way, and that a record read now might not show. */
  writes = 0;
  /** Grows whenever a record read earlier may be out of date. */
  version = 0;
  /** Resolves once the store tells this feed about other processes. */
  watching?: Promise<() => void>;
  private resolve!: (result: Result) => void;

  constructor(readonly runId: string) {
    this.rest = new Promise((resolve) => (this.resolve = resolve));
  }

  /** Keeps the run's events from now on. */
  record(): EventLog {
    if (!this.log) {
      this.log = new EventLog();
      if (this.result) this.log.close();
      if (this.execution) this.execution.reader ??= this.log.push;
    }
    return this.log;
  }

  outcome(): Promise<Outcome> {
    return this.rest.then(known);
  }

  settle(result: Result, closing: () => readonly RunEvent[] = () => []): void {
    this.result = result;
    this.secrets = undefined;
    this.caller = undefined;
    if (this.log) for (const event of closing()) this.log.push(event);
    this.log?.close();
    this.resolve(result);
    void this.watching?.then(
      (stop) => stop(),
      () => {},
    );
  }
}
