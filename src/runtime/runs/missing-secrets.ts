import { HeddleError } from '../../errors/heddle-error';
import type { Entry } from '../../journal/entry';
import type { RunRecord } from '../../journal/run-record';
import { SecretMask, type Secrets } from '../../journal/secrets';

/** Throws if a run would go on with a placeholder where it had a secret, as in a tool's arguments or in storage. */
export function requireSecrets(run: RunRecord, entries: readonly Entry[], secrets: Secrets = {}): void {
  const isNeeded = (name: string): boolean =>
    SecretMask.hides(run.state.input, name) || entries.some(({ data }) => SecretMask.hides(data, name));
  const missing = lacking(run, secrets).filter(isNeeded);
  if (missing.length > 0) throw secretMissing(run, `has values that held the secret ${missing.join(' and ')}`);
}

/** The secrets as code sees them. To read one that the run was started with, and this process lacks, is an error. */
export function guardSecrets(run: RunRecord, secrets: Secrets): Secrets {
  const missing = lacking(run, secrets);
  if (missing.length === 0) return secrets;
  const guarded = { ...secrets };
  for (const name of missing) {
    Object.defineProperty(guarded, name, {
      get() {
        throw secretMissing(run, `read the secret ${name}`);
      },
    });
  }
  return guarded;
}

function lacking(run: RunRecord, secrets: Secrets): string[] {
  return run.state.secretNames?.filter((name) => !Object.hasOwn(secrets, name)) ?? [];
}

function secretMissing(run: RunRecord, what: string): HeddleError {
  return new HeddleError(
    'SECRET_MISSING',
    `Run ${run.id} ${what}, which this process was not given. ` +
      'Pass { secrets } to retry(), answer(), fork() or rollback(), or provide a SecretsResolver.',
    { fatal: true },
  );
}
