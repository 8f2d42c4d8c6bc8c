/**
 * - `start`: a step opened. `begin`: user code is about to run in it (and opens the step, if no `start` did).
 * - `done`, `fail`: how a step ended. `reply` and `result` end a model request and a tool call, and change the history.
 * - `append`, `replace`: other changes to the history. `set`: a change to the run's storage.
 * - `retry`: someone asked for the failed steps to run again.
 * - `resume`: a process took the run up again, so nothing worked on it since the entry before.
 * - `charge`: the tokens of a reply that was paid for and not kept.
 * - `effect`: a tool that has an undo returned. `fork`: the entries before this one were copied from another run.
 */
export type EntryType =
  | 'start'
  | 'begin'
  | 'done'
  | 'fail'
  | 'reply'
  | 'result'
  | 'append'
  | 'replace'
  | 'set'
  | 'retry'
  | 'effect'
  | 'fork'
  | 'resume'
  | 'charge';

/** One line of a run's journal. A store keeps the fields as they are and never looks inside the strings. */
export interface Entry {
  readonly type: EntryType;
  /** The path of the step, such as `0.3.1`. */
  readonly key: string;
  /** `kind:name` on an entry that opens a step, the key on a `set`, else a label or empty. May hold any character. */
  readonly name: string;
  /** JSON text, or empty. */
  readonly data: string;
  /** How many forks deep the changed history or storage is: 0 for the run's own, -1 when nothing changed. */
  readonly depth: number;
  /** Epoch milliseconds. */
  readonly at: number;
}

/** Whether an entry is part of the conversation that the session's later runs inherit. */
export function isConversation(entry: Entry): boolean {
  return entry.depth === 0 && entry.type !== 'set';
}
