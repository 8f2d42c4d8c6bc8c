import type { Message } from '../llm/message';
import type { Model, ModelParams } from '../llm/model';
import type { AgentStrategy, RuntimeTool } from '../runtime/agent-definition';
import type { AutoCompression } from '../runtime/compression/types';
import type { RunContext } from '../runtime/run-context';
import type { Class, SchemaSource } from '../schema/schema';
import { lineageOf } from '../schema/values';
import type { Token } from './module';

/** A provider with `@Tool` methods, a `ToolProvider`, another agent, or the result of `tool()`. */
export type ToolSource = Token | RuntimeTool;

/** A feature's class, which the container constructs, or an instance. */
export type FeatureSource = Class | object;

type OfRun<T> = T | ((ctx: RunContext) => T | Promise<T>);

export interface AgentOptions extends ModelParams {
  /** The class's name by default. Stored runs find their agent by it, and it names the agent as a tool. */
  readonly id?: string;
  readonly systemPrompt?: OfRun<string>;
  /** Messages that follow the system prompt in every request, such as examples. */
  readonly prompt?: OfRun<readonly Message[]>;
  /** The agent's own `@Tool` methods are on offer too. */
  readonly tools?: readonly ToolSource[];
  /** Runs the calls of one reply at once, not in order. */
  readonly parallelTools?: boolean;
  /** In place of the app's. */
  readonly model?: Model | string;
  /** 50 by default. It counts nodes in a graph, steps in a planner, and otherwise model requests. */
  readonly maxIterations?: number;
  /** How the history is compressed when it nears the model's context length or overflows it. `false` turns that off. */
  readonly compression?: AutoCompression | false;
  /** Validates the input, and describes it when the agent is a tool or is served. */
  readonly input?: SchemaSource;
  /** Validates the output. A basic agent asks the model for it. */
  readonly output?: SchemaSource;
  /** A predefined loop in place of the basic one. */
  readonly strategy?: AgentStrategy;
  /** For a GOAP agent: a run starts from `new state(input)`. */
  readonly state?: Class;
  /** They go inside the app's. */
  readonly features?: readonly FeatureSource[];
  /** The default for all of this class's tools, nodes, actions and its strategy. */
  readonly idempotent?: boolean;
}

const agents = new WeakMap<object, AgentOptions>();

/** Declares an agent. Its members decide its kind: `@Strategy`, `@Node`, `@Action` and `@Goal`, or none for the tool loop. */
export function Agent(options: AgentOptions = {}): (type: Class) => void {
  return (type) => void agents.set(type, options);
}

/** A subclass that has `@Agent` inherits the options that it does not set, except `id`. */
export function agentOptionsOf(type: Class): AgentOptions | undefined {
  const own = agents.get(type);
  if (!own) return undefined;
  const inherited = lineageOf(type)
    .reverse()
    .map((ancestor) => agents.get(ancestor));
  return Object.assign({}, ...inherited, { id: own.id }) as AgentOptions;
}
