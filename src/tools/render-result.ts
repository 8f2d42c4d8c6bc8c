import { types } from 'node:util';
import { toError } from '../errors/to-error';
import { isMedia } from '../llm/media';
import type { MediaPart } from '../llm/message';
import { withoutExcluded } from '../schema/class-transformer';

const MAX_RESULT_LENGTH = 100_000;

export interface Rendered {
  readonly text: string;
  readonly media?: readonly MediaPart[];
  readonly isError?: boolean;
}

/** What a tool returned, as the model will see it: a string as it is, media as media, anything else as JSON. */
export function renderResult(value: unknown): Rendered {
  try {
    if (isMedia(value)) return { text: '', media: [value] };
    if (!Array.isArray(value) || !value.some(isMedia)) return { text: toText(value) };
    return {
      text: value
        .filter((item) => !isMedia(item))
        .map(toText)
        .join('\n'),
      media: value.filter(isMedia),
    };
  } catch (error) {
    return { text: `The tool ran, but its result cannot be written as JSON: ${toError(error).message}`, isError: true };
  }
}

export function limitLength(text: string, limit = MAX_RESULT_LENGTH): string {
  if (text.length <= limit) return text;
  // Half of a surrogate pair would make the request invalid.
  const kept = text.slice(0, limit).replace(/[\uD800-\uDBFF]$/, '');
  return `${kept}\n[The result was cut: these are the first ${kept.length} of ${text.length} characters.]`;
}

export function toText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (value === undefined) return 'Done.';
  return JSON.stringify(value, toJson) ?? String(value);
}

/** A replacer for `JSON.stringify` that keeps what it would drop or refuse. */
export function toJson(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint' ? value.toString() : value;
  if (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) return value;
  if (types.isMap(value))
    return [...value.keys()].every((key) => typeof key !== 'object') ? Object.fromEntries(value) : [...value];
  if (types.isSet(value)) return [...value];
  if (types.isNativeError(value)) return { name: value.name, message: value.message };
  return withoutExcluded(value);
}
