import type { RunContext } from '../runtime/run-context';

/** What a feature noted for this `ctx`, or for the nearest one around it. */
export function enclosing<T>(notes: WeakMap<RunContext, T>, ctx: RunContext | undefined): T | undefined {
  while (ctx && !notes.has(ctx)) ctx = ctx.parent;
  return ctx && notes.get(ctx);
}
