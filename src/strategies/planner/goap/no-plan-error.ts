import { HeddleError } from '../../../errors/heddle-error';
import type { SearchLimits } from './problem';

/** A value that a plan needs a field to have. */
export interface MissingFact {
  readonly fact: string;
  readonly value: unknown;
}

/** An action that a run stopped using, and why. */
export interface SetAside {
  readonly action: string;
  readonly why: string;
}

interface Details {
  readonly limit?: keyof SearchLimits;
  readonly missing?: readonly MissingFact[];
  readonly setAside?: readonly SetAside[];
  readonly cause?: unknown;
}

/** No plan was found, either because none exists or because the search reached a limit. */
export class NoPlanError extends HeddleError {
  readonly reason: 'impossible' | 'gave-up';
  /** The limit that made the search give up. */
  readonly limit?: keyof SearchLimits;
  /** Needed facts that nothing provides. */
  readonly missing: readonly MissingFact[];
  readonly setAside: readonly SetAside[];

  constructor(message: string, { limit, missing = [], setAside = [], cause }: Details) {
    super('NO_PLAN', message, cause === undefined ? undefined : { cause });
    this.reason = limit ? 'gave-up' : 'impossible';
    this.limit = limit;
    this.missing = missing;
    this.setAside = setAside;
  }
}
