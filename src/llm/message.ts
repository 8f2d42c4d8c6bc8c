/**
 * What a provider needs back with a part, such as a signature or encrypted reasoning. It is plain JSON, and only the
 * provider and model named here ever receive it.
 */
export interface Opaque {
  readonly provider: string;
  readonly model: string;
  readonly data: Readonly<Record<string, unknown>>;
}

export interface TextPart {
  readonly type: 'text';
  readonly text: string;
  readonly opaque?: Opaque;
}

export interface ReasoningPart {
  readonly type: 'reasoning';
  readonly text: string;
  readonly opaque?: Opaque;
}

/** An image, a sound or a document, as base64 `data` or as a `url` that the provider fetches. */
export interface MediaPart {
  readonly type: 'image' | 'audio' | 'document';
  readonly mediaType?: string;
  readonly data?: string;
  readonly url?: string;
  readonly filename?: string;
}

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  readonly args: Record<string, unknown>;
  /** Set when the arguments were cut off or were no JSON object. `args` is then empty, and the call never runs. */
  readonly invalid?: { readonly reason: 'malformed' | 'truncated'; readonly text: string };
}

export interface ToolCallPart extends ToolCall {
  readonly type: 'toolCall';
  readonly opaque?: Opaque;
}

/** What the model is told about one call. */
export interface ToolResult {
  readonly type: 'toolResult';
  /** The id of the call that this answers. */
  readonly id: string;
  readonly name: string;
  readonly text: string;
  readonly isError: boolean;
  readonly media?: readonly MediaPart[];
}

export type Part = TextPart | ReasoningPart | MediaPart | ToolCallPart | ToolResult;

/** Messages are immutable plain JSON. All the results for one assistant message travel in the next `tool` message. */
export interface Message {
  readonly role: 'system' | 'user' | 'assistant' | 'tool';
  readonly parts: readonly Part[];
  /** When the message entered the history, in epoch milliseconds. */
  readonly at?: number;
}

function message(role: Message['role'], parts: readonly (string | Part)[]): Message {
  return { role, parts: parts.map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part)) };
}

/** Instructions for the model. */
export function systemMessage(text: string): Message {
  return message('system', [text]);
}

/** A user's turn, of text and media. */
export function userMessage(...parts: (string | TextPart | MediaPart)[]): Message {
  return message('user', parts);
}

/** A model's turn, for example in a few-shot prompt. */
export function assistantMessage(...parts: (string | TextPart | ReasoningPart | ToolCallPart)[]): Message {
  return message('assistant', parts);
}

/** The results for the calls in the message before it. */
export function toolMessage(...results: ToolResult[]): Message {
  return { role: 'tool', parts: results };
}

/** The text of a message: its text parts run together, or its tool results a line each. */
export function textOf({ role, parts }: Pick<Message, 'role' | 'parts'>): string {
  const texts: string[] = [];
  for (const part of parts) if (part.type === 'text' || part.type === 'toolResult') texts.push(part.text);
  return texts.join(role === 'tool' ? '\n' : '');
}

export function toolCallsOf({ parts }: Pick<Message, 'parts'>): readonly ToolCallPart[] {
  return parts.every(isToolCall) ? parts : parts.filter(isToolCall);
}

function isToolCall(part: Part): part is ToolCallPart {
  return part.type === 'toolCall';
}
