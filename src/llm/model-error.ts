import { HeddleError } from '../errors/heddle-error';

export type ModelFailure =
  'auth' | 'quota' | 'rateLimit' | 'contextOverflow' | 'badRequest' | 'server' | 'network' | 'timeout' | 'badResponse';

const TRANSIENT: readonly ModelFailure[] = ['rateLimit', 'server', 'network', 'timeout', 'badResponse'];

/** A request to a model failed. The message carries the provider's own words. */
export class ModelError extends HeddleError {
  /** Whether the same request might succeed later. */
  readonly retryable: boolean;
  readonly status?: number;

  constructor(
    readonly reason: ModelFailure,
    message: string,
    options: { status?: number; cause?: unknown } = {},
  ) {
    super('MODEL', message, options);
    this.retryable = TRANSIENT.includes(reason);
    this.status = options.status;
  }
}
