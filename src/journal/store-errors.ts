import { HeddleError } from '../errors/heddle-error';

/** The store could not do what was asked: it is full, damaged, unreachable or of a newer format. */
export class StoreError extends HeddleError {
  constructor(message: string, options?: { cause?: unknown }) {
    super('STORE', message, { ...options, fatal: true });
  }
}

/** This process no longer owns the run: it was cancelled, deleted or taken over. */
export class FencedError extends HeddleError {
  constructor(readonly runId: string) {
    super('FENCED', `Run ${runId} was cancelled, deleted or taken over, so this process may not write to it.`, {
      fatal: true,
    });
  }
}

/** A session was used by someone other than the user who opened it. */
export class SessionOwnerError extends HeddleError {
  constructor(readonly sessionId: string) {
    super(
      'SESSION_OWNER',
      `Session ${JSON.stringify(sessionId)} belongs to another user. Pass the user who opened it, or use a new sessionId.`,
    );
  }
}

/** No run has this id. */
export class RunNotFoundError extends HeddleError {
  constructor(readonly runId: string) {
    super(
      'RUN_NOT_FOUND',
      `The store has no run ${JSON.stringify(runId)}. It may have been deleted, or be in another store.`,
    );
  }
}
