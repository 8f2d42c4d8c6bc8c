import type { Part } from '../../llm/message';
import type { ModelResponse } from '../../llm/model';
import type { Usage } from '../../llm/usage';
import { Failure, failureOf } from '../http/failure';
import type { Profile } from '../profile';
import { count, type Fields, fields, list, text } from '../wire/json';
import type { Plan } from '../wire/plan';
import type { OnDelta, Progress, ReplyReader } from '../wire/protocol';
import { CallIds, callPart, cutShort, finishOf, limitParts, opaqueOf } from '../wire/reply-parts';

interface Slot {
  readonly index: number;
  item: Fields;
  done: boolean;
  /** What its deltas add up to. */
  written: string;
  callId?: string;
}

const LEAST_OUTPUT_TOKENS = 16;

export function outputLimit({ request: { maxTokens } }: Plan): number | undefined {
  return maxTokens === undefined ? undefined : Math.max(maxTokens, LEAST_OUTPUT_TOKENS);
}

/** Reads a Responses reply. Deltas are for listeners; the reply itself is made from the finished items. */
export class ResponsesReader implements ReplyReader {
  private response?: Fields;
  private readonly slots = new Map<unknown, Slot>();
  private readonly ids = new CallIds();

  constructor(
    private readonly profile: Profile,
    private readonly plan: Plan,
    private readonly onDelta: OnDelta,
  ) {}

  whole(response: Fields): void {
    if (!Array.isArray(response.output)) throw new Failure('badResponse', 'sent a reply without output.');
    this.response = response;
  }

  event(event: Fields): boolean {
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        return this.write('text', event);
      case 'response.reasoning_text.delta':
      case 'response.reasoning_summary_text.delta':
        return this.write('reasoning', event);
      case 'response.reasoning_summary_part.added':
        return count(event.summary_index) > 0 && this.write('reasoning', { ...event, delta: '\n\n' });
      case 'response.function_call_arguments.delta':
        return this.write('toolCall', event);
      case 'response.output_item.added':
      case 'response.output_item.done': {
        const slot = this.slot(event);
        slot.item = fields(event.item);
        slot.done = event.type === 'response.output_item.done';
        return false;
      }
      case 'response.failed':
        this.response = fields(event.response);
        throw failureOf(event.response);
      case 'response.completed':
      case 'response.incomplete':
        this.response = { status: event.type.slice('response.'.length), ...fields(event.response) };
        return true;
      default:
        return false;
    }
  }

  result(): ModelResponse {
    const { response } = this;
    if (!response) throw cutShort();
    if (response.status === 'failed') throw failureOf(response);
    if (['queued', 'in_progress', 'cancelled'].includes(text(response.status))) throw cutShort();
    const filtered = fields(response.incomplete_details).reason === 'content_filter';
    const usage = usageOf(fields(response.usage));
    // llama.cpp calls a reply complete even when the token limit ended it.
    const incomplete = response.status === 'incomplete' || usage.outputTokens === outputLimit(this.plan);

    const slots = this.finalSlots(list(response.output).map(fields));
    const parts = slots.flatMap((slot, at) => this.partOf(slot, slots[at + 1]?.item, incomplete));
    const refused = slots.some(({ item }) => list(item.content).some((piece) => fields(piece).type === 'refusal'));
    const stopped = filtered || refused ? 'refusal' : incomplete ? 'length' : undefined;
    return { parts, finishReason: finishOf(parts, stopped), usage };
  }

  progress(): Progress {
    const written = Array.from(this.slots.values(), (slot) => slot.written).join('');
    return { usage: usageOf(fields(this.response?.usage)), written };
  }

  /** Some servers list the items only in their own events, and some only in the last event. */
  private finalSlots(output: readonly Fields[]): Slot[] {
    limitParts(output.length);
    const streamed = [...this.slots.values()];
    if (output.length === 0) return streamed;
    const idOf = (item: Fields): unknown => item.call_id || item.id;
    const byId = new Map(streamed.map((slot) => [idOf(slot.item), slot]));
    return output.map((item, index) => {
      const slot = byId.get(idOf(item));
      byId.delete(idOf(item));
      const encrypted_content = item.encrypted_content ?? (slot?.done ? slot.item.encrypted_content : undefined);
      return { index, item: { ...item, encrypted_content }, done: true, written: '', callId: slot?.callId };
    });
  }

  private slot(event: Fields): Slot {
    const { id, call_id } = fields(event.item);
    const key = event.output_index ?? event.item_id ?? id ?? call_id;
    let slot = this.slots.get(key);
    if (!slot) {
      limitParts(this.slots.size);
      slot = { index: this.slots.size, item: {}, done: false, written: '' };
      this.slots.set(key, slot);
    }
    return slot;
  }

  private write(type: 'text' | 'reasoning' | 'toolCall', event: Fields): false {
    const piece = text(event.delta);
    if (!piece) return false;
    const slot = this.slot(event);
    slot.written += piece;
    if (type !== 'toolCall') this.onDelta?.({ type, index: slot.index, text: piece });
    else this.onDelta?.({ type, index: slot.index, id: this.callId(slot), name: text(slot.item.name), text: piece });
    return false;
  }

  private callId(slot: Slot): string {
    return (slot.callId ??= this.ids.claim(text(slot.item.call_id)));
  }

  private partOf(slot: Slot, next: Fields | undefined, incomplete: boolean): Part | [] {
    const { item, done, written } = slot;
    const id = text(item.id);
    const opaque = (data: Fields) => opaqueOf(this.profile, { id, ...data });
    if (item.type === 'function_call') {
      const cut = !done || item.status === 'incomplete' || (incomplete && !next);
      const call = { id: this.callId(slot), name: text(item.name), args: done ? item.arguments : written, cut };
      return callPart({ ...call, opaque: id ? opaque({}) : undefined }, this.profile, this.plan);
    }
    const content = textsOf(item.content);
    if (item.type === 'message') {
      const said = content.join('') || written;
      return said ? { type: 'text', text: said, opaque: opaque(text(item.phase) ? { phase: item.phase } : {}) } : [];
    }
    if (item.type !== 'reasoning') return [];

    const summary = textsOf(item.summary);
    const part = { type: 'reasoning', text: content.join('') || summary.join('\n\n') || written } as const;
    const encrypted = text(item.encrypted_content);
    // The provider stored nothing, so an item that does not carry its reasoning cannot be replayed.
    if (!done || !id || !next || (!encrypted && content.length === 0)) return part.text ? part : [];
    const replay = {
      type: 'reasoning',
      id,
      summary: summary.map((piece) => ({ type: 'summary_text', text: piece })),
      ...(encrypted && { encrypted_content: encrypted }),
      ...(content.length > 0 && { content: content.map((piece) => ({ type: 'reasoning_text', text: piece })) }),
    };
    return { ...part, opaque: opaque({ item: replay, next: text(next.id) || null }) };
  }
}

function textsOf(pieces: unknown): string[] {
  return list(pieces).map((piece) => text(fields(piece).text) || text(fields(piece).refusal));
}

function usageOf(usage: Fields): Usage {
  const input = fields(usage.input_tokens_details);
  return {
    inputTokens: count(usage.input_tokens),
    outputTokens: count(usage.output_tokens),
    cachedTokens: count(input.cached_tokens),
    cacheWriteTokens: count(input.cache_write_tokens),
    reasoningTokens: count(fields(usage.output_tokens_details).reasoning_tokens),
  };
}
