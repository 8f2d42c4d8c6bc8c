import type { ToolCall } from '../llm/message';
import type { Model, ModelRequest, ModelResponse } from '../llm/model';
import type { Class } from '../schema/schema';
import type { AgentDefinition, AgentStrategy, RuntimeTool } from './agent-definition';
import type { RunEvent } from './events';
import type { RunContext } from './run-context';

/** A request with the model it is going to. */
export interface ModelCall extends ModelRequest {
  readonly model: Model;
  /** The exchange stays out of the conversation, as that of a summary, a judge or a tool does. */
  readonly aside?: true;
  /** The arguments of a call to this tool are a structured answer. */
  readonly answerTool?: string;
  /** Push work here that is to be done only if the reply gets past every feature. */
  readonly whenAccepted: (() => unknown)[];
}

/** An agent as a feature sees it at startup. */
export interface AgentInfo {
  readonly id: string;
  readonly description: string;
  readonly kind: AgentStrategy['kind'];
  /** Such as `basic` or `reAct`. */
  readonly strategy: string;
  /** Absent if the agent may never ask one. */
  readonly model?: Model;
  /** It has an `input` or an `output` schema. */
  readonly typed: boolean;
}

/** What a feature can do at startup for one agent that it applies to. */
export interface FeatureHost {
  readonly agent: AgentInfo;
  findAgent(type: Class): AgentInfo | undefined;
  addTool(tool: RuntimeTool): void;
  /** Adds a problem to the startup report. */
  report(what: string, fix: string): void;
}

export type NextModel = (request: ModelCall) => Promise<ModelResponse>;
export type NextTool = (call: ToolCall) => Promise<unknown>;
export type NextAgent = (input: unknown) => Promise<unknown>;

/** Middleware around an agent's work. A feature may also have `@On` handlers. The first one listed is outermost. */
export interface Feature {
  /** All but its `attach`, `wrapAgent` and `@On` handlers also apply to the agents that this agent runs. */
  readonly inherited?: boolean;
  /** Classes whose instances it throws or returns from steps, so that they are the same after a restart. */
  readonly classes?: readonly Class[];
  /** Called at startup, once for each agent. */
  attach?(host: FeatureHost): void;
  /** Around each model request. It is not called for a reply that comes from the journal. */
  wrapModel?(request: ModelCall, next: NextModel, ctx: RunContext): Promise<ModelResponse>;
  /** Around each valid and approved tool call. Changed arguments are validated again. */
  wrapTool?(call: ToolCall, next: NextTool, ctx: RunContext): Promise<unknown>;
  /** Around the strategy. It starts again when a run resumes, so do anything with an effect in `ctx.step`. */
  wrapAgent?(input: unknown, next: NextAgent, ctx: RunContext): Promise<unknown>;
  /** Gets the agent's output after every `wrapAgent`, and throws to refuse it. It too starts again on a resume. */
  checkOutput?(output: unknown, ctx: RunContext): Promise<void>;
  /** Gives what streams and listeners get in place of an event from inside the agent. */
  redactEvent?(event: RunEvent): RunEvent;
  /** Called by `app.deleteSession`, to remove what the feature keeps of that session. */
  sessionDeleted?(sessionId: string): unknown;
}

export type Middleware<In, Out> = (value: In, next: (value: In) => Promise<Out>, ctx: RunContext) => Promise<Out>;

/** The callee, inside those of its caller's features that are `inherited`. */
export function inherit(caller: AgentDefinition, callee: AgentDefinition): AgentDefinition {
  const own = callee.features ?? [];
  const passed = caller.features?.filter((feature) => feature.inherited && !own.includes(feature)) ?? [];
  if (passed.length === 0) return callee;
  return {
    ...callee,
    features: [...passed, ...own],
    wrapModel: [...passed.flatMap((feature) => feature.wrapModel?.bind(feature) ?? []), ...callee.wrapModel],
    wrapTool: [...passed.flatMap((feature) => feature.wrapTool?.bind(feature) ?? []), ...callee.wrapTool],
    wrapAgent: [...outputChecks(passed), ...callee.wrapAgent],
  };
}

/** The `checkOutput` of these features, as middleware to put outside every `wrapAgent`. */
export function outputChecks(features: readonly Feature[]): Middleware<unknown, unknown>[] {
  return features
    .filter((feature) => feature.checkOutput)
    .map((feature) => async (input, next, ctx) => {
      const output = await next(input);
      await feature.checkOutput!(output, ctx);
      return output;
    });
}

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
