import { HeddleError } from '../../errors/heddle-error';
import type { Entry } from '../../journal/entry';
import type { RunRecord } from '../../journal/run-record';
import { SecretMask, type Secrets } from '../../journal/secrets';

/** Throws if a run would go on with a placeholder where it had a secret, as in a tool's arguments or in storage. */
export function requireSecrets(run: RunRecord, entries: readonly Entry[], secrets: Secrets = {}): void {
  const isNeeded = (name: string): boolean =>
    SecretMask.hides(run.state.input, name) || entries.some(({ data }) => SecretMask.hides(data, name));
  const missing = run.state.secretNames?.filter((name) => !Object.hasOwn(secrets, name) && isNeeded(name)) ?? [];
  if (missing.length === 0) return;
  throw new HeddleError(
    'SECRET_MISSING',
    `Run ${run.id} has values that held the secret ${missing.join(' and ')}, which this process was not given. ` +
      'Pass { secrets } to retry(), answer() or fork(), or provide a SecretsResolver.',
    { fatal: true },
  );
}
