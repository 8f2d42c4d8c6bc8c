import { toError } from '../../errors/to-error';
import { callUser } from '../../runtime/call-user';
import { InterruptedError } from '../../runtime/errors';
import { runStep } from '../../runtime/run-step';
import type { Scope } from '../../runtime/scope';
import type { Graph, Node, RetryOptions } from './graph';
import { endsRun } from './route';
import { copyOf, quoting } from './values';

const ONCE: RetryOptions = { attempts: 1 };

/** Runs a body that has `retry` or `timeoutMs`. Each attempt is a step, so a timeout leaves the node free to route. */
export async function runAttempts({ path }: Graph, node: Node, input: unknown, step: Scope): Promise<unknown> {
  const { attempts, delayMs: firstDelay = 500, factor = 2, maxDelayMs = 30_000, when } = node.retry ?? ONCE;
  const spec = { kind: 'attempt', name: '', stoppable: true, format: quoting(node.where, input) };
  let failed: { error: Error; attempt: number; delayMs: number } | undefined;

  const tryOnce = async (attempt: Scope): Promise<unknown> => {
    attempt.keyedBy = step;
    if (failed && !attempt.past) {
      step.emit('nodeExecutionRetrying', { node: node.name, path, ...failed });
      await sleep(attempt, failed.delayMs);
    }
    const given = attempts > 1 ? copyOf(input, step) : input;
    if (node.timeoutMs === undefined) return node.body.run(given, attempt);
    const limit = { where: node.where, idempotent: true, timeoutMs: node.timeoutMs };
    return callUser(attempt, limit, () => node.body.run(given, attempt));
  };

  for (let attempt = 1; ; attempt++) {
    try {
      return await runStep(step, spec, tryOnce);
    } catch (thrown) {
      const error = toError(thrown);
      if (step.stopped) throw error;
      // An attempt that the journal holds was decided on before, whatever `when` would say by now.
      const decided = step.replay?.missing?.name === 'attempt:';
      const hopeless = attempt >= attempts || endsRun(error) || error instanceof InterruptedError;
      if (!decided && (hopeless || (when && !when(error)))) throw error;
      failed = { error, attempt, delayMs: firstDelay && Math.min(firstDelay * factor ** (attempt - 1), maxDelayMs) };
    }
  }
}

function sleep(step: Scope, ms: number): Promise<void> | undefined {
  if (ms === 0) return undefined;
  return new Promise((resolve) => (step.cancelTimer = step.execution.clock.after(ms, resolve)));
}
