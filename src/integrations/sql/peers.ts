import type { Clock } from '../../journal/clock';
import type { Claim, Dispatcher, RunWatcher } from '../../journal/store';
import type { Format } from './migrate';
import type { Work } from './work';

/** A run that was added, changed or deleted, by the keys of its rows. */
export interface RunChange {
  readonly run: string;
  readonly session: string;
  /** The run is new, so nobody watches it yet. */
  readonly isNew: boolean;
  /** It was not made under a claim, and leaves the run with work to do. */
  readonly requested: boolean;
  /** The session has work now and had none before. */
  readonly becameDue: boolean;
}

/** What a store lends to its peers. */
export interface PeerHost {
  readonly clock: Clock;
  /** `entitled` runs in the claim's transaction, and says whether this wake still has the right to the session. */
  claim(sessionKey: string, entitled: (runKey: string) => Work<boolean>): Promise<Claim | undefined>;
}

/** How the processes that share a database wake and inform each other: the part that differs between databases. */
export interface Peers extends Dispatcher {
  /** Tables of their own. */
  readonly formats: readonly Format[];
  open(host: PeerHost): Promise<void>;
  close(): Promise<void>;
  /** Runs in the transaction that makes the change. */
  announce(change: RunChange): Work<void>;
  /** Runs once that transaction has committed. */
  committed?(change: RunChange): void;
  watch(runKey: string, watcher: RunWatcher): Promise<() => void>;
  send(eventsByRun: ReadonlyMap<string, readonly string[]>): unknown;
}
