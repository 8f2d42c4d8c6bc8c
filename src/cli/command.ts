import { HeddleError } from '../errors/heddle-error';

/** What the process exits with. */
export const EXIT = { ok: 0, failed: 1, usage: 2, waiting: 3, interrupted: 130 } as const;

/** The command line itself is wrong. */
export class UsageError extends HeddleError {
  constructor(message: string) {
    super('USAGE', message);
  }
}

/** Every flag of every command. One with a `value` takes one. */
export const FLAGS = {
  agent: { value: 'ID', help: 'The agent, if the app has several' },
  model: { value: 'PROVIDER/ID', help: 'The model for agents that name none' },
  store: { value: 'FILE', help: 'Keep runs in this SQLite file' },
  session: { value: 'ID', help: 'The session, whose runs share a conversation' },
  user: { value: 'ID', help: 'The user that runs belong to' },
  status: { value: 'STATUS', help: 'List only the runs with this status' },
  limit: { value: 'N', help: 'List at most this many runs (default 20)' },
  pending: { value: 'ID', help: 'The item to answer, if the run waits for several' },
  reason: { value: 'TEXT', help: 'What the model is told about a denial' },
  detach: { help: 'Only record the answer or retry, for another process to execute' },
  port: { value: 'N', help: 'The port (default 4141, or any free one if that is taken)' },
  heddle: { value: 'SPEC', help: 'What to install Heddle from (default: a tarball of this copy)' },
  json: { help: 'Print JSON' },
} as const;

export type FlagName = keyof typeof FLAGS;

export type Flags = {
  readonly [Name in FlagName]?: (typeof FLAGS)[Name] extends { value: string } ? string : boolean;
};

/** One subcommand of `heddle`. */
export interface Command {
  /** Each form of its arguments. */
  readonly usage: readonly string[];
  readonly summary: string;
  readonly flags: readonly FlagName[];
  /** The fewest and the most arguments. */
  readonly arity: readonly [number, number];
  /** Resolves to the exit code. */
  run(args: readonly string[], flags: Flags): Promise<number>;
}

/** A flag's value as a whole number within bounds. */
export function wholeNumber(flag: FlagName, text: string, least: number, most: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new UsageError(`--${flag} takes a whole number from ${least} to ${most}, not ${JSON.stringify(text)}.`);
}
