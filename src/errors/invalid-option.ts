import { HeddleError } from './heddle-error';

/** A factory, constructor or method was given an option that it cannot use. */
export function invalidOption(message: string): HeddleError {
  return new HeddleError('INVALID_OPTION', message, { fatal: true });
}
