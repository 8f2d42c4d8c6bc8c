import { HeddleError } from '../../errors/heddle-error';
import type { Secrets } from '../../journal/secrets';
import { misuse } from '../errors';

export interface RunOptions {
  /** Runs with one `sessionId` share a conversation and go one at a time, in order. */
  readonly sessionId?: string;
  /** Stored with the run. A session belongs to the user who opened it. */
  readonly user?: string;
  /** Never stored. */
  readonly secrets?: Secrets;
  /** Cancels the run. */
  readonly signal?: AbortSignal;
  /** For a GOAP agent: the name of the goal to pursue. */
  readonly goal?: string;
}

const KNOWN: Record<keyof RunOptions, true> = { sessionId: true, user: true, secrets: true, signal: true, goal: true };
const MAX_ID_LENGTH = 512;

/** A misspelt `user` that no compiler saw would open a session that belongs to nobody. */
export function checkRunOptions(options: RunOptions): void {
  if (typeof options !== 'object' || options === null) {
    throw misuse('The second argument of a run is an object of options, such as { sessionId }.');
  }
  for (const key in options) {
    if (Object.hasOwn(KNOWN, key)) continue;
    throw misuse(`A run has no option "${key}". Its options are: ${Object.keys(KNOWN).join(', ')}.`);
  }
  checkId('sessionId', options.sessionId);
  checkId('user', options.user);
}

function checkId(option: string, value: unknown): void {
  if (value === undefined || (typeof value === 'string' && value.length > 0 && value.length <= MAX_ID_LENGTH)) return;
  throw new HeddleError(
    'INVALID_VALUE',
    `"${option}" must be a string of 1 to ${MAX_ID_LENGTH} characters. Leave it out if there is none.`,
  );
}
