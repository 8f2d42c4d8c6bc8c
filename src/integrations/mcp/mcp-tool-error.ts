import { HeddleError } from '../../errors/heddle-error';

/** Throw this from a published tool to give an HTTP client the message. No other error's text leaves the server. */
export class McpToolError extends HeddleError {
  constructor(message: string, options?: { cause?: unknown }) {
    super('FOR_CALLER', message, options);
  }
}
