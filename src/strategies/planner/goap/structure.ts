import { types } from 'node:util';
import { HeddleError } from '../../../errors/heddle-error';
import type { Fields } from './problem';

const { isArray } = Array;
const MAX_DEPTH = 200;
const identities = new WeakMap<object, number>();
let nextIdentity = 0;

export function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

/** A field's value, never one inherited from a prototype. */
export function fieldOf(state: object, name: string): unknown {
  return Object.hasOwn(state, name) ? (state as Fields)[name] : undefined;
}

/** Equal for values of equal structure. Key order is ignored, and an undefined field counts as absent. */
export function structuralKey(value: unknown, depth = 0): string {
  if (typeof value === 'number' || typeof value === 'boolean') return `${value}`;
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return identityKey(value);
  if (!isObject(value)) return String(value);
  checkDepth(depth);
  const keyOf = (item: unknown) => structuralKey(item, depth + 1);
  if (isArray(value)) return `[${value.map(keyOf).join()}]`;
  if (types.isDate(value)) return `Date(${value.getTime()})`;
  if (types.isSet(value)) return `Set(${[...value].map(keyOf).sort().join()})`;
  if (types.isMap(value)) return `Map(${[...value].map(keyOf).sort().join()})`;
  if (types.isTypedArray(value)) return `Typed(${value.join()})`;
  if (isOpaque(value)) return /^\[object /.test(String(value)) ? identityKey(value) : `Text(${keyOf(String(value))})`;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields
    .map(([name, field]) => `${JSON.stringify(name)}:${keyOf(field)}`)
    .sort()
    .join()}}`;
}

export function sameStructure(a: unknown, b: unknown): boolean {
  return a === b || structuralKey(a) === structuralKey(b);
}

/** A deep copy that keeps classes. `finish` sees each copied object, so it can freeze them. */
export function deepCopy<T>(value: T, finish?: (copy: object) => void, depth = 0): T {
  if (!isObject(value)) return value;
  checkDepth(depth);
  const copyOf = (item: unknown) => deepCopy(item, finish, depth + 1);
  if (isArray(value)) return finished(value.map(copyOf), finish) as T;
  if (types.isDate(value)) return new Date(value) as T;
  if (types.isSet(value)) return new Set([...value].map(copyOf)) as T;
  if (types.isMap(value)) return new Map([...value].map(([key, item]) => [copyOf(key), copyOf(item)])) as T;
  if (Buffer.isBuffer(value)) return Buffer.from(value) as T;
  if (types.isTypedArray(value)) return value.slice() as T;
  if (isOpaque(value)) return value;
  const fields = Object.fromEntries(Object.entries(value).map(([name, field]) => [name, copyOf(field)]));
  return finished(Object.setPrototypeOf(fields, Object.getPrototypeOf(value)), finish) as T;
}

function finished(copy: object, finish?: (copy: object) => void): object {
  finish?.(copy);
  return copy;
}

/** A built-in such as a URL keeps its content out of sight. It is compared by its text, or else by identity. */
function isOpaque(value: object): boolean {
  return Object.prototype.toString.call(value) !== '[object Object]';
}

function identityKey(value: object): string {
  if (!identities.has(value)) identities.set(value, nextIdentity++);
  return `#${identities.get(value)}`;
}

function checkDepth(depth: number): void {
  if (depth <= MAX_DEPTH) return;
  throw new HeddleError(
    'INVALID_PLAN_PROBLEM',
    `A planner state is circular or nested more than ${MAX_DEPTH} levels deep. Keep only plain data in it.`,
    { fatal: true },
  );
}
