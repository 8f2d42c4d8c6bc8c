import { randomBytes } from 'node:crypto';
import type { Opaque, Part, ToolCallPart } from '../../llm/message';
import type { FinishReason } from '../../llm/model';
import { isObject } from '../../schema/values';
import { Failure } from '../http/failure';
import type { Profile } from '../profile';
import { type Fields, parseJson } from './json';
import type { Plan } from './plan';
import { openaiStrict, restoreAbsence } from './strict-schema';

const MAX_DEPTH = 100;
const MAX_PARTS = 10_000;

export function opaqueOf({ provider, id }: Profile, data: Fields): Opaque {
  return { provider, model: id, data };
}

export function cutShort(): Failure {
  return new Failure('badResponse', 'ended its reply before it was complete.');
}

export function limitParts(size: number): void {
  if (size >= MAX_PARTS)
    throw new Failure('badResponse', `sent a reply of more than ${MAX_PARTS} parts.`, { final: true });
}

/** Gives each call of one reply an id of its own, since some servers send none and some repeat one. */
export class CallIds {
  private readonly used = new Set<string>();

  claim(id: string): string {
    const own = id && !this.used.has(id) ? id : `call_${randomBytes(12).toString('hex')}`;
    this.used.add(own);
    return own;
  }
}

interface RawCall {
  readonly id: string;
  readonly name: string;
  /** JSON text, or the value itself. */
  readonly args: unknown;
  /** The reply was stopped inside this call. Servers repair such JSON, so that it parses proves nothing. */
  readonly cut: boolean;
  readonly opaque?: Opaque;
}

export function callPart({ id, name, args, cut, opaque }: RawCall, profile: Profile, plan: Plan): ToolCallPart {
  const call = { type: 'toolCall', id, name, ...(opaque && { opaque }) } as const;
  const value = typeof args === 'string' ? parseJson(args.trim() || '{}') : (args ?? {});
  const shallow = isShallow(value, MAX_DEPTH);
  if (cut || !shallow || !isObject(value)) {
    const text = typeof args === 'string' ? args : shallow ? JSON.stringify(value) : '';
    return { ...call, args: {}, invalid: { reason: cut ? 'truncated' : 'malformed', text } };
  }
  const tool = profile.schemas === 'openai' ? plan.tools.find((spec) => spec.name === name) : undefined;
  const schema = tool?.verbatim ? undefined : tool?.parameters;
  const strict = schema && typeof args === 'string' && args.includes('null') && openaiStrict(schema);
  return { ...call, args: (strict ? restoreAbsence(value, schema) : value) as Record<string, unknown> };
}

/** JSON.parse reads any depth, but a history that held it could never be written out again. */
function isShallow(value: unknown, left: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return left > 0 && Object.values(value).every((item) => isShallow(item, left - 1));
}

/** Calls are found by content, since some providers label them `stop`. */
export function finishOf(parts: readonly Part[], stopped: 'length' | 'refusal' | undefined): FinishReason {
  return stopped ?? (parts.some((part) => part.type === 'toolCall') ? 'toolCalls' : 'stop');
}
