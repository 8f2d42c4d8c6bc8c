import { HeddleError } from '../errors/heddle-error';
import type { Pending } from './pending';

/** An agent was about to take one step more than it may. */
export class MaxIterationsError extends HeddleError {
  constructor(
    agent: string,
    readonly maxIterations: number,
    unit: string,
  ) {
    super(
      'MAX_ITERATIONS',
      `${agent} did not finish within ${maxIterations} ${unit}. Look for a loop, or raise maxIterations in @Agent.`,
    );
  }
}

/** The process died inside code that is not idempotent, so nobody knows how far that code got. */
export class InterruptedError extends HeddleError {
  constructor(readonly where: string) {
    super(
      'INTERRUPTED',
      `${where} was under way when its process stopped, and its outcome is unknown. ` +
        'Call run.retry() to start it again, or mark it idempotent: true if that is always safe.',
    );
  }
}

/** A tool, node or step ran past its `timeoutMs`. */
export class TimeoutError extends HeddleError {
  constructor(
    readonly where: string,
    readonly timeoutMs: number,
  ) {
    super(
      'TIMEOUT',
      `${where} did not finish within ${timeoutMs} ms. It was told to stop, but may still have had its effect.`,
    );
  }
}

/** The code no longer takes the steps that a run's journal holds. */
export class DivergenceError extends HeddleError {
  constructor(runId: string, what: string) {
    super(
      'DIVERGENCE',
      `Run ${runId} no longer fits the code: ${what}. The run is kept: deploy the code it started on and call run.retry(). ` +
        'If the code has not changed, move what is random, slow or read from outside into ctx.step.',
      { fatal: true },
    );
  }
}

/** `run()` cannot return, because the run needs a person. */
export class RunWaitingError extends HeddleError {
  constructor(
    readonly runId: string,
    readonly pending: readonly Pending[],
  ) {
    const items = pending.map((item) =>
      item.toolName ? `approval of ${item.toolName}` : JSON.stringify(item.question),
    );
    super(
      'RUN_WAITING',
      `Run ${runId} is waiting for a person: ${items.join(', ')}. Get it with app.findRun(error.runId) and call answer().`,
    );
  }
}

/** The run was cancelled, or its signal was aborted. */
export class RunCancelledError extends HeddleError {
  constructor(
    readonly runId: string,
    cause?: unknown,
  ) {
    super('RUN_CANCELLED', `Run ${runId} was cancelled.`, { cause, fatal: true });
  }
}

/** A mistake in the calling code that could not be seen before the run. */
export function misuse(message: string): HeddleError {
  return new HeddleError('MISUSE', message, { fatal: true });
}
