import { type Message, type Part, textOf, type ToolCall, toolCallsOf } from './message';
import type { FinishReason } from './model';
import type { Usage } from './usage';

/** A model's answer to one request. */
export interface Reply {
  readonly text: string;
  readonly toolCalls: ToolCall[];
  readonly parts: readonly Part[];
  readonly finishReason: FinishReason;
  readonly usage: Usage;
  /** The id of the model that answered. */
  readonly model: string;
  /** The choices that were not taken, when `numberOfChoices` asked for several. */
  readonly alternatives?: readonly Choice[];
}

export type Choice = Pick<Reply, 'text' | 'toolCalls' | 'parts'>;

export function toChoice(parts: Message['parts']): Choice {
  const toolCalls = toolCallsOf({ parts }).map(({ id, name, args, invalid }) =>
    invalid ? { id, name, args, invalid } : { id, name, args },
  );
  return { text: textOf({ role: 'assistant', parts }), toolCalls, parts };
}

/** Whether a value is a `Reply`, which may have been through the journal and so has no class to go by. */
export function isReply(value: unknown): value is Reply {
  const reply = value as Partial<Reply> | null | undefined;
  return typeof reply?.text === 'string' && Array.isArray(reply.toolCalls) && Array.isArray(reply.parts);
}
