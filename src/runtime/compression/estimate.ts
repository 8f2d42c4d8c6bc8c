import type { History } from '../../llm/history';
import type { Message, Part } from '../../llm/message';
import type { ModelRequest, ModelResponse, ToolSpec } from '../../llm/model';

/** Bytes serve better than characters, since scripts of three bytes a character take about a token for each. */
export const BYTES_PER_TOKEN = 4;
const TOKENS_PER_MESSAGE = 4;
const TOKENS_PER_MEDIA = 1000;

/** How far the estimate of one `History.settled` has come. */
export interface Tally {
  length: number;
  tokens: number;
  /** The tokens that it had after the last compression, or attempt at one. */
  floor: number;
}

const tallies = new WeakMap<readonly Message[], Tally>();
const sizes = new WeakMap<Message | readonly ToolSpec[], number>();

export function tokensOf(messages: readonly Message[]): number {
  let tokens = 0;
  for (const message of messages) tokens += messageTokens(message);
  return tokens;
}

export function messageTokens(message: Message): number {
  let tokens = sizes.get(message);
  if (tokens === undefined) {
    tokens = message.parts.reduce((sum, part) => sum + partTokens(part), TOKENS_PER_MESSAGE);
    sizes.set(message, tokens);
  }
  return tokens;
}

export function toolTokens(tools: readonly ToolSpec[]): number {
  if (!sizes.has(tools)) sizes.set(tools, textTokens(JSON.stringify(tools)));
  return sizes.get(tools)!;
}

/** Looks only at the messages that have settled since the last call. */
export function tallyOf({ settled, rewrittenLength }: History): Tally {
  let tally = tallies.get(settled);
  if (!tally) tallies.set(settled, (tally = { length: 0, tokens: 0, floor: 0 }));
  while (tally.length < settled.length) {
    tally.tokens += messageTokens(settled[tally.length++]);
    if (tally.length === rewrittenLength) tally.floor = tally.tokens;
  }
  return tally;
}

/** Some servers report no usage, and their replies must not pass as free. */
export function withUsage(request: ModelRequest, response: ModelResponse): ModelResponse {
  if (response.cached || response.usage?.inputTokens || response.usage?.outputTokens) return response;
  const replies = [response.parts, ...(response.alternatives ?? [])];
  const inputTokens = Math.ceil(tokensOf(request.messages) + toolTokens(request.tools));
  const outputTokens = Math.ceil(tokensOf(replies.map((parts) => ({ role: 'assistant', parts }))));
  return { ...response, usage: { inputTokens, outputTokens } };
}

function partTokens(part: Part): number {
  switch (part.type) {
    case 'text':
    case 'reasoning':
      return textTokens(part.text);
    case 'toolCall':
      return textTokens(part.name) + textTokens(JSON.stringify(part.args) ?? '');
    case 'toolResult':
      return textTokens(part.text) + (part.media?.length ?? 0) * TOKENS_PER_MEDIA;
    default:
      return TOKENS_PER_MEDIA;
  }
}

function textTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}
