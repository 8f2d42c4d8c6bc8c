import { CodecError } from '../codec-error';
import { define, isObject, type Fields } from '../values';
import { BUILT_IN_ERRORS } from './errors';
import type { KnownClasses } from './known-classes';
import { BYTE_VIEWS, TAG, type ClassId } from './tag';

/** Revives freshly parsed JSON, in place. Throws on anything that the packer would not have written. */
export function unpack(node: unknown, classes: KnownClasses): unknown {
  if (typeof node !== 'object' || node === null) return node;
  if (Array.isArray(node)) return node.map((item) => unpack(item, classes));
  const fields = node as Fields;
  if (Object.hasOwn(fields, TAG)) return revive(fields, classes);
  for (const key of Object.keys(fields)) {
    // The key is the object's own, so assigning to it is safe even if it is `__proto__`.
    if (typeof fields[key] === 'object') fields[key] = unpack(fields[key], classes);
  }
  return fields;
}

function revive(node: Fields, classes: KnownClasses): unknown {
  const kind = text(node[TAG]);
  const { value } = node;
  switch (kind) {
    case 'undefined':
      return undefined;
    case 'number':
      return Number(text(value, /^(NaN|-?Infinity|-0)$/));
    case 'bigint':
      return BigInt(text(value, /^-?\d+$/));
    case 'Date':
      expect(value === null || !Number.isNaN(Date.parse(text(value))), 'a date');
      return new Date((value as string | null) ?? NaN);
    case 'RegExp':
      return new RegExp(text(list(value)[0]), text(list(value)[1]));
    case 'URL':
      return new URL(text(value));
    case 'Set':
      return new Set(list(unpack(value, classes)));
    case 'Map':
      return new Map(pairs(value, classes));
    case 'escaped':
      return Object.fromEntries(pairs(value, classes).map(([key, item]) => [text(key), item]));
    case 'bare':
      return fill(null, unpack(value, classes));
    case 'instance':
      return reviveInstance(classId(node.class), unpack(value, classes), classes);
    case 'error':
      return reviveError(node, classes);
    default:
      return reviveBytes(kind, value);
  }
}

function reviveBytes(kind: string, value: unknown): unknown {
  const View = BYTE_VIEWS.get(kind);
  expect(View !== undefined || kind === 'Buffer' || kind === 'ArrayBuffer', 'a known kind of value');
  const bytes = Buffer.from(text(value), 'base64');
  expect(bytes.length === Buffer.byteLength(text(value), 'base64'), 'base64');
  if (kind === 'Buffer') return bytes;
  // Copied, because a small Buffer is a window on a pool that holds other data.
  const { buffer } = new Uint8Array(bytes);
  return View ? new View(buffer) : buffer;
}

function reviveInstance(id: ClassId, fields: unknown, classes: KnownClasses): object {
  const type = classes.find(id);
  if (type) return fill(type.prototype as object, fields);
  throw new CodecError(
    `Cannot restore an instance of ${id.name}: no known class has that name, or it cannot be told from another that ` +
      'has. List the class, as it was when the value was stored, in `classes` of Heddle.create.',
  );
}

function reviveError(node: Fields, classes: KnownClasses): Error {
  const lineage = list(node.classes).map((id) =>
    typeof id === 'string' ? BUILT_IN_ERRORS.get(id) : classes.find(classId(id)),
  );
  const type = lineage.find((link) => link !== undefined) ?? Error;
  const error = Object.setPrototypeOf(new Error(text(node.message)), type.prototype as object) as Error;
  define(error, 'stack', text(node.stack), false);
  define(error, 'name', text(node.name), false);
  for (const [key, item] of pairs(node.value, classes)) {
    define(error, text(key), item, key !== 'cause' && !(key === 'errors' && type === AggregateError));
  }
  return error;
}

function fill(prototype: object | null, fields: unknown): object {
  expect(isObject(fields), 'an object');
  const object = Object.create(prototype) as Fields;
  for (const [key, item] of Object.entries(fields)) {
    if (key in object) define(object, key, item);
    else object[key] = item;
  }
  return object;
}

function expect(condition: boolean, what: string): asserts condition {
  if (!condition) throw new TypeError(`expected ${what}`);
}

function text(value: unknown, pattern?: RegExp): string {
  expect(typeof value === 'string' && (pattern?.test(value) ?? true), pattern ? 'a number' : 'a string');
  return value;
}

function list(value: unknown): unknown[] {
  expect(Array.isArray(value), 'an array');
  return value;
}

function pairs(value: unknown, classes: KnownClasses): [unknown, unknown][] {
  return list(value).map((pair) => {
    expect(Array.isArray(pair) && pair.length === 2, 'a pair');
    return [unpack(pair[0], classes), unpack(pair[1], classes)];
  });
}

function classId(value: unknown): ClassId {
  expect(isObject(value), 'a class');
  return { name: text(value.name), hash: text(value.hash), shared: value.shared ? true : undefined };
}
