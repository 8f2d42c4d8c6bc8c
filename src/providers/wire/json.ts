import { isObject } from '../../schema/values';

export type Fields = Readonly<Record<string, unknown>>;

const NOTHING: Fields = Object.freeze({});

// A reply is whatever the server chose to send, so these read it, turning a wrong type into an empty value.

export function fields(value: unknown): Fields {
  return isObject(value) ? value : NOTHING;
}

export function list(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function text(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function count(value: unknown): number {
  return typeof value === 'number' && value > 0 && Number.isFinite(value) ? value : 0;
}

/** The value of a JSON text, or undefined if it is not one. */
export function parseJson(source: string): unknown {
  try {
    return JSON.parse(source);
  } catch {
    return undefined;
  }
}

/** JSON that providers accept: half of a surrogate pair, as left by cutting a text, makes them refuse the request. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\(?:\\|ud[89a-f][0-9a-f]{2})/g, (escape) => (escape.length === 2 ? escape : '\ufffd'));
}

/** The JSON of several values without the brackets, ready to be joined with others. */
export function toItems(values: readonly unknown[]): string {
  return toJson(values).slice(1, -1);
}

/** The JSON of `plain`, plus fields that are JSON already. A field in `plain` wins. */
export function toBody(plain: Fields, encoded: Readonly<Record<string, string | undefined>>): string {
  let body = toJson(plain).slice(0, -1);
  for (const [name, json] of Object.entries(encoded)) {
    if (json !== undefined && plain[name] === undefined) body += `,"${name}":${json}`;
  }
  return `${body}}`;
}

/** Adds a user's extra fields to a request. Objects merge one level deep, and null takes a field away. */
export function withExtras(body: Fields, extras: Fields | undefined): Fields {
  if (!extras) return body;
  const merged = Object.entries(extras).map(([name, value]) => {
    return [name, isObject(value) ? { ...fields(body[name]), ...value } : (value ?? undefined)];
  });
  return { ...body, ...Object.fromEntries(merged) };
}

/** Computes a value once for each object, for as long as that object lives. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) known.set(key, (value = compute(key)));
    return value;
  };
}
