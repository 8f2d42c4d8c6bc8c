import type { Part } from '../../llm/message';
import type { ModelResponse } from '../../llm/model';
import type { Usage } from '../../llm/usage';
import { Failure } from '../http/failure';
import type { Profile } from '../profile';
import { count, type Fields, fields, text } from '../wire/json';
import type { Plan } from '../wire/plan';
import type { OnDelta, Progress, ReplyReader } from '../wire/protocol';
import { CallIds, callPart, cutShort, finishOf, limitParts, opaqueOf } from '../wire/reply-parts';

interface Block {
  readonly index: number;
  readonly start: Fields;
  readonly id: string;
  written: string;
  signature: string;
}

const STOPPED = new Map<string, 'length' | 'refusal'>([
  ['max_tokens', 'length'],
  ['pause_turn', 'length'],
  ['refusal', 'refusal'],
]);

/** Reads a Messages reply. */
export class AnthropicReader implements ReplyReader {
  private readonly blocks: Block[] = [];
  private readonly byIndex = new Map<unknown, Block>();
  private readonly ids = new CallIds();
  private readonly counts = { input: 0, output: 0, read: 0, write: 0, thinking: 0 };
  private stopReason = '';
  private explanation = '';
  private complete = false;

  constructor(
    private readonly profile: Profile,
    private readonly plan: Plan,
    /** The digest of the request, for a model that binds its thinking to it. */
    private readonly prefix: string | undefined,
    private readonly onDelta: OnDelta,
  ) {}

  whole(message: Fields): void {
    if (!Array.isArray(message.content)) throw new Failure('badResponse', 'sent a reply without content.');
    message.content.forEach((block, index) => this.open(index, fields(block)));
    this.note(message, message.usage);
    this.complete = true;
  }

  event(event: Fields): boolean {
    if (event.type === 'content_block_delta') this.extend(this.byIndex.get(event.index), fields(event.delta));
    else if (event.type === 'content_block_start') this.open(event.index, fields(event.content_block));
    else if (event.type === 'message_start') this.note({}, fields(event.message).usage);
    else if (event.type === 'message_delta') this.note(fields(event.delta), event.usage);
    else if (event.type === 'message_stop') this.complete = true;
    return this.complete;
  }

  result(): ModelResponse {
    const { stopReason } = this;
    if (!this.complete) throw cutShort();
    if (stopReason === 'model_context_window_exceeded')
      throw new Failure('contextOverflow', 'filled its context window while replying.');
    if (stopReason === 'schema_enforcement_failed' || stopReason === 'server_timeout') {
      throw new Failure('server', `gave up on its reply: ${stopReason}`);
    }
    const stopped = STOPPED.get(stopReason);
    const parts = this.blocks.flatMap((block) => {
      return this.partOf(block, stopped === 'refusal' || (stopped === 'length' && block === this.blocks.at(-1)));
    });
    if (parts.length === 0 && this.explanation) parts.push({ type: 'text', text: this.explanation });
    return { parts, finishReason: finishOf(parts, stopped), usage: this.usage() };
  }

  progress(): Progress {
    // Until the reply ends, the count of its output is a placeholder.
    const usage = { ...this.usage(), ...(!this.stopReason && { outputTokens: 0 }) };
    return { usage, written: this.blocks.map((block) => block.written).join('') };
  }

  private usage(): Usage {
    const { counts } = this;
    return {
      inputTokens: counts.input + counts.read + counts.write,
      outputTokens: counts.output,
      cachedTokens: counts.read,
      cacheWriteTokens: counts.write,
      reasoningTokens: counts.thinking,
    };
  }

  /** Counts are cumulative, so a later one replaces an earlier one. */
  private note(ending: Fields, reported: unknown): void {
    const { counts } = this;
    const usage = fields(reported);
    counts.input = count(usage.input_tokens ?? counts.input);
    counts.output = count(usage.output_tokens ?? counts.output);
    counts.read = count(usage.cache_read_input_tokens ?? counts.read);
    counts.write = count(usage.cache_creation_input_tokens ?? counts.write);
    counts.thinking = count(fields(usage.output_tokens_details).thinking_tokens ?? counts.thinking);
    this.stopReason = text(ending.stop_reason) || this.stopReason;
    this.explanation ||= text(fields(ending.stop_details).explanation);
  }

  private open(key: unknown, start: Fields): void {
    limitParts(this.blocks.length);
    const id = start.type === 'tool_use' ? this.ids.claim(text(start.id)) : '';
    const block = { index: this.blocks.length, start, id, written: '', signature: '' };
    this.blocks.push(block);
    this.byIndex.set(key, block);
    this.extend(block, start);
  }

  private extend(block: Block | undefined, delta: Fields): void {
    if (!block) throw new Failure('badResponse', 'continued a block that it never started.');
    const { index, start, id } = block;
    const piece = text(delta.text ?? delta.thinking ?? delta.partial_json);
    block.signature += text(delta.signature);
    block.written += piece;
    if (!piece || !this.onDelta) return;
    if (start.type === 'text') this.onDelta({ type: 'text', index, text: piece });
    else if (start.type === 'thinking') this.onDelta({ type: 'reasoning', index, text: piece });
    else if (start.type === 'tool_use')
      this.onDelta({ type: 'toolCall', index, id, name: text(start.name), text: piece });
  }

  private partOf({ start, id, written, signature }: Block, cut: boolean): Part | [] {
    const { profile, prefix } = this;
    const opaque = (data: Fields) => opaqueOf(profile, prefix === undefined ? data : { ...data, prefix });
    switch (start.type) {
      case 'text':
        return written ? { type: 'text', text: written } : [];
      case 'thinking':
        return { type: 'reasoning', text: written, ...(signature && { opaque: opaque({ signature }) }) };
      case 'redacted_thinking':
        return { type: 'reasoning', text: '', opaque: opaque({ redacted: text(start.data) }) };
      case 'tool_use':
        return callPart({ id, name: text(start.name), args: written || start.input, cut }, profile, this.plan);
      default:
        return [];
    }
  }
}
