import { InterruptedError, TimeoutError } from './errors';
import type { RunContext } from './run-context';
import { never } from './run-step';
import type { Scope } from './scope';

/** A piece of user code: a tool, node, action, strategy or step. */
export interface UserCode {
  /** Such as `Orders.refund`. */
  readonly where: string;
  readonly idempotent?: boolean;
  /** The step must be `stoppable`. */
  readonly timeoutMs?: number;
}

/**
 * The one door to user code, once in a step. Everything before it is committed first. Code that is not idempotent is
 * noted durably before it starts, and if the journal shows that it started before, this throws `InterruptedError`.
 */
export function callUser<T>(step: Scope, code: UserCode, body: (ctx: RunContext) => T | Promise<T>): T | Promise<T> {
  const { execution } = step;
  if (step.stopped) throw step.stopped;
  if (execution.halted) return never();
  if (!code.idempotent) {
    if (step.past?.begun) {
      step.dropReplay({ keepEffects: true });
      throw new InterruptedError(code.where);
    }
    execution.noteResume();
    execution.journal.addBegin(step.key, execution.clock.now());
    step.unrestartable = code.where;
  }
  step.userCode = true;
  const writing = execution.journal.flush(!code.idempotent);
  return writing ? writing.then(() => start(step, code, body)) : start(step, code, body);
}

function start<T>(
  step: Scope,
  { where, timeoutMs }: UserCode,
  body: (ctx: RunContext) => T | Promise<T>,
): T | Promise<T> {
  if (step.stopped) throw step.stopped;
  if (step.execution.halted) return never();
  if (timeoutMs === undefined) return body(step.ctx);
  return new Promise((resolve, reject) => {
    const expire = (): void => {
      // Waiting for a person is not work, though a busy sibling may keep the run from pausing yet.
      if (step.idle) return void (step.cancelTimer = step.execution.clock.after(timeoutMs, expire));
      const error = new TimeoutError(where, timeoutMs);
      reject(error);
      step.stop(error);
    };
    step.cancelTimer = step.execution.clock.after(timeoutMs, expire);
    Promise.resolve(body(step.ctx)).then(resolve, reject);
  });
}
