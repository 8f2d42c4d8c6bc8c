import type { Clock } from './clock';
import type { Entry } from './entry';
import type { RunRecord, RunStatus } from './run-record';

/** The right to write to one run. It lasts until the run stops `running` or is claimed again. */
export interface Claim {
  /** The run, now `running`. */
  readonly run: RunRecord;
  /** The run was `running` already, so its last owner died or froze. */
  readonly takenOver: boolean;
  /**
   * Adds entries to the journal, all or none; once it returns they survive the death of the process, and with `durable`
   * a power loss too. Throws `FencedError` if the claim has ended, even for no entries. One call is made at a time.
   */
  append(entries: readonly Entry[], durable: boolean): void | Promise<void>;
  /** `Store.update`, but throwing `FencedError` if the claim has ended. */
  update(change: (run: RunRecord) => RunRecord): Promise<RunRecord>;
}

/**
 * Claims the session's oldest run that is not over, if that run `isDue`. A wake that is older than the last one to claim
 * in this session gets nothing, so a frozen process that thaws cannot take a run back.
 */
export type ClaimNext = () => Promise<Claim | undefined>;

/**
 * Wakes sessions. Whenever a session's oldest unended run is due, some process's `advance` is called, and no second call
 * for that session is made while the first one's process is alive and its promise is pending. If `advance` rejects, or
 * leaves due work behind, the session is woken again later.
 */
export interface Dispatcher {
  /** Starts advancing sessions, those left unfinished in the store included. */
  start(advance: (claimNext: ClaimNext) => Promise<void>): Promise<void>;
  /** Takes no more sessions, and waits for the calls under way. */
  stop(): Promise<void>;
}

export interface RunFilter {
  readonly status?: RunStatus;
  readonly agent?: string;
  readonly user?: string;
  readonly sessionId?: string;
  /** The id of the last run on the previous page. */
  readonly before?: string;
  /** 100 by default. */
  readonly limit?: number;
}

/** What one process hears of a run that other processes may change. */
export interface RunWatcher {
  /** The record may have changed. Spurious calls do no harm. */
  changed(): void;
  /** Events that another process published, in order, and before the `changed` for any later update of its own. */
  events(events: readonly string[]): void;
}

/** Where runs live. `heddle/testing` has the contract tests. */
export interface Store {
  /** Whether runs outlive the process. */
  readonly durable: boolean;
  readonly dispatcher: Dispatcher;
  open(clock: Clock): Promise<void>;
  close(): Promise<void>;

  /**
   * Durably adds a run at the end of its session, with the journal it starts from, and wakes the session. The first
   * run of a session sets its owner; a different `user` later, or none, throws `SessionOwnerError`.
   */
  submit(run: RunRecord, entries?: readonly Entry[]): Promise<void>;
  /**
   * Durably replaces a record with `change` of it, atomically among all processes, and wakes the session if it has work.
   * If `change` throws, nothing is written. A run that was over and no longer is moves to the end of its session.
   * Throws `RunNotFoundError`.
   */
  update(runId: string, change: (run: RunRecord) => RunRecord): Promise<RunRecord>;

  get(runId: string): Promise<RunRecord | undefined>;
  /** Newest first. */
  list(filter: RunFilter): Promise<RunRecord[]>;
  /** A run's journal, in the order it was written. */
  read(runId: string): Promise<Entry[]>;
  /**
   * The `isConversation` entries of a session's finished runs, in session order: from the last `replace` among them, or
   * with `whole` from the first.
   */
  conversation(sessionId: string, whole?: boolean): Promise<Entry[]>;
  /** Removes a session with its runs and journals, and ends any claim on them. */
  deleteSession(sessionId: string): Promise<void>;

  /** Stores that several processes share have these two. Resolves, once listening, to a function that stops. */
  watch?(runId: string, watcher: RunWatcher): Promise<() => void>;
  /** Hands an event to the run's watchers in other processes. It is not kept, never throws, and may be batched. */
  publish?(runId: string, event: string): void;
}
