import { StoreError } from '../../journal/store-errors';

// A lost connection, a restart, a failover to a standby, too many connections, a deadlock, a transaction left idle.
const PASSING_CODES = /^(08...|57P0[1-35]|25006|53300|40001|40P01|25P03|E(?!RR_)[A-Z_]+)$/;
const PASSING_MESSAGES = /Connection terminated|timeout|not queryable/;

const FIXES: readonly (readonly [code: RegExp, fix: string])[] = [
  [/^53100$/, "The server's disk is full. Free some space: saved runs are intact."],
  [/^(28...|3D000)$/, 'Check the user, password and database in the connection string.'],
  [/^42501$/, 'Grant the user CREATE on the database for the first start, and the use of what that creates.'],
  [/^42P07$/, 'The schema belongs to another program. Give Heddle its own with the schema option.'],
  [/^E(?!RR_)[A-Z_]+$/, 'Check that the server is up, and the host and port in the connection string.'],
];

/** A failure of the database or of the way to it. */
export class PostgresError extends StoreError {
  /** Whether trying again may help. */
  readonly passing: boolean;

  constructor(label: string, cause: unknown) {
    const { code = '', message = '' } = cause as { code?: string; message?: string };
    const fix = FIXES.find(([pattern]) => pattern.test(code))?.[1] ?? '';
    super(`${label} failed: ${message || code}. ${fix}`.trim(), { cause });
    this.name = 'StoreError';
    this.passing = code ? PASSING_CODES.test(code) : PASSING_MESSAGES.test(message);
  }
}
