import type { Message } from '../llm/message';
import type { ModelRequest } from '../llm/model';
import type { Reply } from '../llm/reply';
import type { Usage } from '../llm/usage';
import type { Pending } from './pending';

interface ModelFields {
  readonly provider: string;
  readonly model: string;
}

interface ToolFields {
  readonly toolCallId: string;
  readonly toolName: string;
  readonly toolArgs: Record<string, unknown>;
}

interface DeltaFields {
  /** Unique within the run. */
  readonly partId: string;
  readonly text: string;
}

/** Each event's own fields, by its type. A strategy adds its events by merging into this interface. */
export interface EventFields {
  /** The agent events come for sub-agents too; `step` is `'0'` for the run's own agent. */
  agentStarting: { readonly input: unknown };
  /** In place of `agentStarting` when a run goes on from its journal. */
  agentResuming: object;
  agentCompleted: { readonly output: unknown; readonly usage: Usage };
  agentExecutionFailed: { readonly error: Error };
  agentWaiting: { readonly pending: readonly Pending[] };
  agentCancelled: object;
  /** The last event each time that this process stops working on a run. */
  agentClosing: object;
  strategyStarting: { readonly strategy: string };
  strategyCompleted: { readonly strategy: string; readonly output: unknown };
  /** `input` is what the request adds to the conversation. Only `@On` handlers get the whole `request`. */
  llmCallStarting: ModelFields & { readonly input: readonly Message[]; readonly request?: ModelRequest };
  llmCallCompleted: ModelFields & { readonly reply: Reply };
  llmCallFailed: ModelFields & { readonly error: Error };
  llmStreamingStarting: ModelFields;
  llmStreamingCompleted: ModelFields;
  llmStreamingFailed: ModelFields & { readonly error: Error };
  textDelta: DeltaFields;
  reasoningDelta: DeltaFields;
  toolCallDelta: DeltaFields & { readonly toolCallId: string; readonly toolName: string };
  /** A structured answer as far as it has come, not yet validated. A repair starts again under a new `partId`. */
  partialOutput: { readonly partId: string; readonly value: unknown };
  toolCallStarting: ToolFields;
  /** `result` is the text that the model is given. */
  toolCallCompleted: ToolFields & { readonly result: string };
  toolCallFailed: ToolFields & { readonly error: Error };
  /** The call named no tool on offer, or its arguments were refused. */
  toolValidationFailed: ToolFields & { readonly message: string };
  toolCallDenied: ToolFields & { readonly reason?: string };
  /** `before` and `after` count messages, without the prompt and the latest calls. */
  historyCompressed: { readonly before: number; readonly after: number; readonly automatic: boolean };
  /** From `ctx.emit`. */
  custom: { readonly name: string; readonly data: unknown };
}

export type EventType = keyof EventFields;

export interface EventBase {
  readonly runId: string;
  /** The id of the agent at work, which may be a sub-agent. */
  readonly agent: string;
  /** The path of the step, such as `0.3.1`. A step's path starts with its parent's. */
  readonly step: string;
  /** Grows with each event of a run. */
  readonly seq: number;
  /** Epoch milliseconds. */
  readonly at: number;
}

export type EventOf<Type extends EventType> = { readonly type: Type } & EventBase & EventFields[Type];

export type RunEvent = { [Type in EventType]: EventOf<Type> }[EventType];

export type Listener = (event: RunEvent) => unknown;

let lastSeq = 0;

/** Starts from the time, so that the numbers go on growing when another process takes a run over. */
export function nextSeq(): number {
  return (lastSeq = Math.max(lastSeq + 1, Date.now() * 1000));
}
