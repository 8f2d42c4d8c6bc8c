import { toError } from '../errors/to-error';
import type { Issue, Parsed } from './schema';
import { formatPath } from './values';

export const MAX_DEPTH = 100;
export const MAX_VALUES = 1_000_000;
export const MAX_ISSUES = 50;

/** Thrown to leave a reading early, once its issues say why. */
const STOP = Symbol('stop');

/** The state of one `parse`: where it is, what it has found, and how much it has seen. */
export class Reading {
  readonly path: (string | number)[] = [];
  readonly issues: Issue[] = [];
  readonly pending: Promise<void>[] = [];
  values = 0;

  enter(step: string | number): void {
    if (this.path.push(step) > MAX_DEPTH) this.stop('maxDepth', `is nested more than ${MAX_DEPTH} levels deep`);
    if (++this.values > MAX_VALUES) this.stop('maxSize', `holds more than ${MAX_VALUES} values`);
  }

  leave(): void {
    this.path.pop();
  }

  fail(rule: string, message: string, path?: string): undefined {
    // The count must still grow past the limit, because callers compare it to learn whether a part failed.
    const reported = this.issues.length < MAX_ISSUES;
    this.issues.push(reported ? { path: path ?? formatPath(this.path), rule, message } : this.issues[0]);
    return undefined;
  }

  private stop(rule: string, message: string): never {
    this.issues.length = 0;
    this.fail(rule, message, '');
    throw STOP;
  }
}

/** Runs `read` within the limits. Whatever it throws, as a user's rule may on odd input, becomes an issue. */
export function parseWith<T>(read: (reading: Reading) => unknown): Parsed<T> | Promise<Parsed<T>> {
  const reading = new Reading();
  let value: unknown;
  try {
    value = read(reading);
  } catch (thrown) {
    if (thrown !== STOP) reading.fail('invalid', toError(thrown).message);
  }
  if (reading.pending.length === 0) return outcome(reading, value);
  return Promise.all(reading.pending).then(() => outcome(reading, value));
}

function outcome<T>({ issues }: Reading, value: unknown): Parsed<T> {
  if (issues.length === 0) return { value: value as T };
  if (issues.length <= MAX_ISSUES) return { issues };
  const rest = { path: '', rule: 'maxIssues', message: `has ${issues.length - MAX_ISSUES} more issues` };
  return { issues: [...issues.slice(0, MAX_ISSUES), rest] };
}
