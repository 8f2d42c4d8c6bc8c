import { HeddleError } from '../errors/heddle-error';

/** A value that cannot be stored, or stored text that cannot be read back. */
export class CodecError extends HeddleError {
  constructor(message: string, cause?: unknown) {
    super('CODEC', message, cause === undefined ? { fatal: true } : { fatal: true, cause });
  }
}
