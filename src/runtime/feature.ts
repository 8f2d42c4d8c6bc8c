import type { ToolCall } from '../llm/message';
import type { Model, ModelRequest, ModelResponse } from '../llm/model';
import type { RunContext } from './run-context';

/** A request with the model it is going to. */
export interface ModelCall extends ModelRequest {
  readonly model: Model;
}

export type NextModel = (request: ModelCall) => Promise<ModelResponse>;
export type NextTool = (call: ToolCall) => Promise<unknown>;
export type NextAgent = (input: unknown) => Promise<unknown>;

/** Middleware around an agent's work. A feature may also have `@On` handlers. The first one listed is outermost. */
export interface Feature {
  /** Around each model request. It is not called for a reply that comes from the journal. */
  wrapModel?(request: ModelCall, next: NextModel, ctx: RunContext): Promise<ModelResponse>;
  /** Around each valid and approved tool call. Changed arguments are validated again. */
  wrapTool?(call: ToolCall, next: NextTool, ctx: RunContext): Promise<unknown>;
  /** Around the strategy. It starts again when a run resumes, so do anything with an effect in `ctx.step`. */
  wrapAgent?(input: unknown, next: NextAgent, ctx: RunContext): Promise<unknown>;
}

export type Middleware<In, Out> = (value: In, next: (value: In) => Promise<Out>, ctx: RunContext) => Promise<Out>;

/** Calls `last` through the middleware. */
export function through<In, Out>(
  chain: readonly Middleware<In, Out>[],
  value: In,
  ctx: RunContext,
  last: (value: In) => Out | Promise<Out>,
): Out | Promise<Out> {
  if (chain.length === 0) return last(value);
  const from = async (index: number, current: In): Promise<Out> =>
    index === chain.length ? last(current) : chain[index](current, (next) => from(index + 1, next), ctx);
  return from(0, value);
}
