import type { AgentStrategy } from '../runtime/agent-definition';
import { callUser, type UserCode } from '../runtime/call-user';
import type { RunContext } from '../runtime/run-context';
import { runStep } from '../runtime/run-step';

/** A strategy that is one function of the user's. */
export function functionalStrategy(
  name: string,
  code: UserCode,
  body: (input: unknown, ctx: RunContext) => unknown,
): AgentStrategy {
  return {
    kind: 'functional',
    name,
    counts: 'model',
    usesModel: false,
    run: (input, scope) =>
      runStep(scope, { kind: 'strategy', name: '' }, (step) => callUser(step, code, (ctx) => body(input, ctx))),
  };
}
