import type { History } from '../llm/history';
import type { Message } from '../llm/message';
import type { Model, ModelParams } from '../llm/model';
import type { AgentDefinition, Tools } from './agent-definition';
import type { Storage } from './storage';

/** What a step inherits from its parent. A subgraph, branch or sub-agent runs on a copy with some fields changed. */
export interface Frame {
  readonly agent: AgentDefinition;
  readonly model: Model | undefined;
  readonly params: ModelParams;
  readonly tools: Tools;
  /** The system prompt and the messages that go with it. They are never stored, so a deploy can reword them. */
  readonly prompt: readonly Message[];
  readonly history: History;
  readonly storage: Storage;
  /** Shared by everything that counts towards one `maxIterations`. */
  readonly iterations: { count: number };
  /** The model is not talking to the user here, so its text is not streamed. */
  readonly quiet: boolean;
}
