import type { Secrets } from '../../journal/secrets';

/**
 * Provide this to give a run its secrets wherever it executes: after a restart, or on another worker. Secrets that a
 * caller passes take precedence.
 */
export abstract class SecretsResolver {
  abstract resolve(run: {
    readonly runId: string;
    readonly agent: string;
    readonly user?: string;
  }): Secrets | Promise<Secrets>;
}
