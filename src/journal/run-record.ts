import type { Usage } from '../llm/usage';

export type RunStatus = 'queued' | 'starting' | 'running' | 'waiting' | 'finished' | 'failed' | 'cancelled';

/** A run as a store keeps it. It is plain JSON, and a store needs to understand only the named fields. */
export interface RunRecord {
  readonly id: string;
  readonly sessionId: string;
  readonly agent: string;
  readonly user?: string;
  /** `starting` is never stored: it is how a run looks in the process that is loading its journal. */
  readonly status: RunStatus;
  /** When a waiting run must be advanced even with no answer, in epoch milliseconds. */
  readonly wakeAt?: number;
  readonly createdAt: number;
  readonly updatedAt: number;
  /** The rest belongs to the runtime: input, output, open questions and answers. */
  readonly state: RunState;
}

export interface RunState {
  /** Values are codec text. */
  readonly input: string;
  readonly output?: string;
  readonly error?: string;
  /** As of the last time that the run came to rest. */
  readonly usage?: Usage;
  /** Options that the strategy reads, such as the goal asked for. */
  readonly options?: Readonly<Record<string, string>>;
  /** The names of the secrets that it was started with. */
  readonly secretNames?: readonly string[];
  /** Questions without an answer yet, by id. */
  readonly pending?: Readonly<Record<string, string>>;
  /** Answers that have not reached the journal yet, by id. */
  readonly answers?: Readonly<Record<string, string>>;
  /** Set by `retry()` until the journal says so. */
  readonly retry?: boolean;
  /** Someone reads the run's events, perhaps in another process. */
  readonly watched?: boolean;
  /** How often in a row its process died, and how many steps had ended by then. */
  readonly crashes?: { readonly count: number; readonly progress: number };
  /** The undos that have been started, by the position of their call's `effect` entry. */
  readonly undos?: Readonly<
    Record<number, { readonly status: 'undone' | 'failed' | 'unknown'; readonly reason?: string }>
  >;
  /** The rollback under way, and when it counts as dead. */
  readonly rollingBack?: { readonly holder: string; readonly until: number };
}

export function isOver(status: RunStatus): boolean {
  return status === 'finished' || status === 'failed' || status === 'cancelled';
}

/** Whether the run at the head of a session has work to do. A `running` one is taken over from a dead owner. */
export function isDue(run: RunRecord, now: number): boolean {
  return (
    run.status === 'queued' || run.status === 'running' || (run.status === 'waiting' && (run.wakeAt ?? Infinity) <= now)
  );
}
