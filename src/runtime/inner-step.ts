import { AsyncLocalStorage } from 'node:async_hooks';
import type { RunContext } from './run-context';
import type { Scope } from './scope';

type Body<T> = (ctx: RunContext) => T | Promise<T>;

/** Emptied when its body ends, since a socket or timer made in that body keeps it. */
interface Inner {
  step?: Scope;
  /** The steps whose `ctx` the body can have closed over. */
  outer: readonly Scope[];
}

const inner = new AsyncLocalStorage<Inner>();

/**
 * The body of a step or branch may use the `ctx` around it, as in `ctx.step('x', () => ctx.requestLLM(text))`.
 * A finished body is skipped on replay, so what it does must be recorded as its own, whichever `ctx` it went through.
 */
export function owningItsCalls<T>(scope: Scope, body: Body<T>): Body<T> {
  return async (ctx) => {
    const around = inner.getStore();
    const further = around?.step?.execution === scope.execution ? around.outer : [];
    const store: Inner = { step: ctx.scope, outer: [scope, ...further] };
    try {
      return await inner.run(store, body, ctx);
    } finally {
      store.step = undefined;
      store.outer = [];
    }
  };
}

/** The step that a call on this scope's `ctx` belongs to. */
export function callingStep(scope: Scope): Scope {
  const store = inner.getStore();
  return store?.step && store.outer.includes(scope) ? store.step : scope;
}
