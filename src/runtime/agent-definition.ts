import type { Message, ToolCall } from '../llm/message';
import type { Model, ModelParams, ModelResponse } from '../llm/model';
import type { Class, Schema } from '../schema/schema';
import type { ToolDefinition } from '../tools/tool-definition';
import type { ToolRegistry } from '../tools/tool-registry';
import type { AutoCompression } from './compression/types';
import type { Feature, Middleware, ModelCall } from './feature';
import type { Listeners } from './listeners';
import type { RunContext } from './run-context';
import type { Scope } from './scope';

export type RuntimeTool = ToolDefinition<RunContext>;
export type Tools = ToolRegistry<RunContext>;

/** How an agent gets from input to output. It is shared by all runs, and starts from its top whenever one resumes. */
export interface AgentStrategy {
  readonly kind: 'basic' | 'functional' | 'graph' | 'planner';
  readonly name: string;
  /** The kind of step that `maxIterations` counts. */
  readonly counts: 'model' | 'node' | 'action';
  /** Whether the agent certainly needs a model. */
  readonly usesModel: boolean;
  /** Whether the strategy makes its output fit `@Agent({ output })` itself. Otherwise the runtime checks it. */
  readonly shapesOutput?: boolean;
  run(input: unknown, scope: Scope): unknown;
}

/** An agent as assembled at startup. */
export interface AgentDefinition {
  readonly id: string;
  readonly type: Class;
  readonly description: string;
  readonly strategy: AgentStrategy;
  readonly model?: Model;
  readonly params: ModelParams;
  readonly tools: Tools;
  readonly parallelTools: boolean;
  readonly maxIterations: number;
  readonly compression?: AutoCompression | false;
  readonly input?: Schema;
  readonly output?: Schema;
  readonly prompt: readonly Message[] | ((ctx: RunContext) => Promise<readonly Message[]>);
  readonly listeners: Listeners;
  readonly features?: readonly Feature[];
  readonly wrapModel: readonly Middleware<ModelCall, ModelResponse>[];
  readonly wrapTool: readonly Middleware<ToolCall, unknown>[];
  readonly wrapAgent: readonly Middleware<unknown, unknown>[];
}
