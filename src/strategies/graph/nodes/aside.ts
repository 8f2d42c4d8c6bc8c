import { runStep } from '../../../runtime/run-step';
import type { Scope } from '../../../runtime/scope';
import type { Body } from '../graph';
import { quoting } from '../values';

/** Runs a decision on a fork, so that what it asks and stores leaves no trace, and replay does not ask again. */
export function aside(where: string, body: Body, input: unknown, scope: Scope): Promise<unknown> {
  const { frame: outer } = scope;
  const frame = {
    ...outer,
    history: scope.forkHistory('copy'),
    storage: outer.storage.fork(),
    quiet: true,
    feedback: undefined,
  };
  return runStep(scope, { kind: 'decision', name: '', frame, format: quoting(where, input) }, (step) =>
    body.run(input, step),
  );
}
