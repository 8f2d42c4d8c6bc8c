import { toError } from '../errors/to-error';

/** For a failure that the run can do without. */
export function warn(what: string, thrown: unknown): void {
  process.emitWarning(`${what}: ${toError(thrown).message}`, { type: 'HeddleWarning' });
}
