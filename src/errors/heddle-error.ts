/** The base of every error Heddle throws. `code` is stable; the message says what went wrong, where, and the fix. */
export class HeddleError extends Error {
  /** A fatal error ends the run: it never becomes a tool result, and no retry or general error edge takes it. */
  readonly fatal: boolean;

  constructor(
    readonly code: string,
    message: string,
    options?: { cause?: unknown; fatal?: boolean },
  ) {
    super(message, options);
    this.name = new.target.name;
    this.fatal = options?.fatal ?? false;
  }
}

export function isFatal(error: unknown): boolean {
  return error instanceof HeddleError && error.fatal;
}
