import type { Part } from '../../llm/message';
import { isObject } from '../../schema/values';
import type { Profile } from '../profile';
import { type Fields, fields, list, parseJson, text } from '../wire/json';
import type { Plan } from '../wire/plan';
import type { OnDelta } from '../wire/protocol';
import { CallIds, callPart, limitParts, opaqueOf } from '../wire/reply-parts';
import { ThinkTags } from './think-tags';

interface Call {
  readonly index: number;
  readonly id: string;
  /** The id as the server sent it. */
  given: string;
  name: string;
  args: string;
  /** Arguments that came as a value in place of text. */
  value?: unknown;
  signature: string;
}

const REASONING_FIELDS = ['reasoning_content', 'reasoning'];
const DETAIL_TEXTS = ['text', 'summary'];

/** One choice of a reply, gathered from its deltas. A whole message is one big delta. */
export class ChatChoice {
  finishReason = '';
  private refused = false;
  private readonly written = { text: '', reasoning: '' };
  private field?: string;
  private readonly details: Record<string, unknown>[] = [];
  private readonly calls: Call[] = [];
  private readonly byIndex = new Map<unknown, Call>();
  private readonly byId = new Map<string, Call>();
  private readonly ids = new CallIds();
  private readonly tags = new ThinkTags((type, piece) => this.write(type, piece));

  constructor(private readonly onDelta: OnDelta) {}

  add(delta: Fields, whole: boolean): void {
    for (const field of REASONING_FIELDS) {
      if (!text(delta[field])) continue;
      this.field = field;
      this.write('reasoning', text(delta[field]));
      break;
    }
    if (typeof delta.content === 'string') this.tags.write(delta.content);
    else for (const chunk of list(delta.content)) this.addChunk(fields(chunk));
    if (text(delta.refusal)) {
      this.refused = true;
      this.write('text', text(delta.refusal));
    }
    if (delta.reasoning_details)
      for (const detail of list(delta.reasoning_details)) this.addDetail(fields(detail), whole);
    if (delta.tool_calls) for (const call of list(delta.tool_calls)) this.addCall(fields(call), whole);
  }

  stopped(): 'length' | 'refusal' | undefined {
    if (this.refused || this.finishReason === 'content_filter') return 'refusal';
    return this.finishReason.endsWith('length') ? 'length' : undefined;
  }

  /** All that the model has written. */
  soFar(): string {
    return this.written.reasoning + this.written.text + this.calls.map((call) => call.args).join('');
  }

  parts(profile: Profile, plan: Plan): Part[] {
    this.tags.end();
    const { written, field, details } = this;
    const parts: Part[] = [];
    if (written.reasoning || details.length > 0) {
      const data = details.length > 0 ? { details } : field && { field };
      parts.push({ type: 'reasoning', text: written.reasoning, ...(data && { opaque: opaqueOf(profile, data) }) });
    }
    if (written.text) parts.push({ type: 'text', text: written.text });
    for (const call of this.calls) {
      const cut = call === this.calls.at(-1) && this.stopped() !== undefined;
      const opaque = call.signature ? opaqueOf(profile, { signature: call.signature }) : undefined;
      parts.push(callPart({ id: call.id, name: call.name, args: call.value ?? call.args, cut, opaque }, profile, plan));
    }
    return parts;
  }

  private write(type: 'text' | 'reasoning', piece: string): void {
    if (!piece) return;
    this.written[type] += piece;
    this.onDelta?.({ type, index: type === 'text' ? 1 : 0, text: piece });
  }

  /** Mistral sends content as a list of text and thinking chunks. */
  private addChunk(chunk: Fields): void {
    this.write('text', text(chunk.text));
    for (const thought of list(chunk.thinking)) this.write('reasoning', text(fields(thought).text));
  }

  /** OpenRouter streams each detail in fragments, and wants it back whole. */
  private addDetail(fragment: Fields, whole: boolean): void {
    const flat = Object.fromEntries(
      Object.entries(fragment).filter(([, value]) => value !== '' && typeof value !== 'object'),
    );
    const last = this.details.at(-1);
    if (whole || !last || last.type !== flat.type || last.index !== flat.index || 'data' in flat) {
      limitParts(this.details.length);
      this.details.push(flat);
      return;
    }
    for (const key of DETAIL_TEXTS) if (key in flat) flat[key] = text(last[key]) + text(flat[key]);
    this.details[this.details.length - 1] = { ...last, ...flat };
  }

  private addCall(fragment: Fields, whole: boolean): void {
    const { name, arguments: args } = fields(fragment.function);
    const given = text(fragment.id);
    const index = typeof fragment.index === 'number' ? fragment.index : undefined;
    let call = whole ? undefined : this.continued(index, given, text(name));
    const twin = call && !given && !call.given && isNextCall(call, args, Boolean(name) && index === undefined) && call;
    if (twin) call = undefined;
    if (!call) {
      limitParts(this.calls.length);
      call = { index: this.calls.length + 2, id: this.ids.claim(given), given, name: '', args: '', signature: '' };
      this.calls.push(call);
    }
    call.given ||= given;
    call.name ||= twin ? twin.name : text(name);
    call.signature ||= text(fields(fields(fragment.extra_content).google).thought_signature);
    if (typeof args === 'string') call.args += args;
    else call.value ??= args;
    this.byIndex.set(index, call);
    if (given) this.byId.set(given, call);
    if (name || args)
      this.onDelta?.({ type: 'toolCall', index: call.index, id: call.id, name: call.name, text: text(args) });
  }

  /** Servers leave out the index, repeat index 0 for every call, or leave out ids. */
  private continued(index: number | undefined, given: string, name: string): Call | undefined {
    const current = index === undefined ? this.calls.at(-1) : this.byIndex.get(index);
    if (!current) return name || given || index === undefined ? undefined : this.calls.at(-1);
    if (given && current.given && given !== current.given) return this.byId.get(given);
    return name && current.name && name !== current.name ? undefined : current;
  }
}

/** Between two calls to one tool that have no ids, only the arguments show where one ends: a name may be repeated. */
function isNextCall(current: Call, args: unknown, onlyNamed: boolean): boolean {
  if (!args) return onlyNamed && !current.args && !current.value;
  if (typeof args === 'string' && !args.trimStart().startsWith('{')) return false;
  // Parsing the arguments so far at every nested object would be quadratic.
  return isObject(current.value ?? (current.args.trimEnd().endsWith('}') && parseJson(current.args)));
}
