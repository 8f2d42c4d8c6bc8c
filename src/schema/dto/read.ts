import { types } from 'node:util';
import { toError } from '../../errors/to-error';
import { PLAIN_TO_CLASS } from '../class-transformer';
import { decodeText, normalize } from '../normalize';
import type { Reading } from '../reading';
import { define, isObject, own, type Fields } from '../values';
import { checkRules } from './check-rules';
import type { Field, Plan, Shape, Union } from './shape';

const DECIMAL = /^-?\d+(\.\d+)?$/;
const ISO_DATE = /^\d{4}-\d\d-(\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d))?$/i;

/** Builds the value that `sent` stands for. Where it does not fit, the reading gains an issue. */
export function read(shape: Shape, sent: unknown, reading: Reading): unknown {
  switch (shape.kind) {
    case 'string':
      return typeof sent === 'string' ? sent : reading.fail('isString', 'must be a string');
    case 'number':
    case 'integer': {
      const value = shape.fromText && typeof sent === 'string' && DECIMAL.test(sent) ? Number(sent) : sent;
      if (shape.kind === 'number') return Number.isFinite(value) ? value : reading.fail('isNumber', 'must be a number');
      return Number.isInteger(value) ? value : reading.fail('isInt', 'must be an integer');
    }
    case 'boolean': {
      const value = decodeText(sent);
      return typeof value === 'boolean' ? value : reading.fail('isBoolean', 'must be true or false');
    }
    case 'date':
      return toDate(sent) ?? reading.fail('isDate', 'must be a date such as 2030-01-31 or 2030-01-31T09:30:00Z');
    case 'enum':
      if (shape.values.includes(sent)) return sent;
      return reading.fail(shape.rule, oneOf(shape.values));
    case 'array':
      return readArray(shape.items, decodeText(sent), reading);
    case 'any':
      return normalize(sent, reading);
    default: {
      const value = decodeText(sent);
      if (!isObject(value)) return reading.fail('isObject', 'must be an object');
      if (shape.kind === 'object') return readObject(shape.plan, value, reading);
      return shape.kind === 'union' ? readUnion(shape, value, reading) : normalize(value, reading);
    }
  }
}

function oneOf(values: readonly unknown[]): string {
  return `must be one of ${values.map((value) => JSON.stringify(value)).join(', ')}`;
}

/** A time needs its offset, or its meaning would depend on where the server stands. */
function toDate(sent: unknown): Date | undefined {
  if (types.isDate(sent)) return Number.isNaN(sent.getTime()) ? undefined : new Date(sent.getTime());
  const match = typeof sent === 'string' ? ISO_DATE.exec(sent) : null;
  if (!match) return undefined;
  const date = new Date(match[0]);
  // Date rolls 30 February over into March.
  const exists = new Date(match[0].slice(0, 10)).getUTCDate() === Number(match[1]);
  return exists && !Number.isNaN(date.getTime()) ? date : undefined;
}

function readArray(items: Shape, sent: unknown, reading: Reading): unknown {
  if (!Array.isArray(sent)) return reading.fail('isArray', 'must be an array');
  const result: unknown[] = [];
  for (let index = 0; index < sent.length; index++) {
    reading.enter(index);
    result.push(read(items, sent[index], reading));
    reading.leave();
  }
  return result;
}

function readUnion({ property, variants, keep }: Union, sent: Fields, reading: Reading): unknown {
  const tag = own(sent, property);
  const variant = variants.find(({ name, plan }) => name === tag || plan.type === sent.constructor);
  if (!variant) {
    reading.enter(property);
    reading.fail('discriminator', oneOf(variants.map(({ name }) => name)));
    return reading.leave();
  }
  const instance = readObject(variant.plan, sent, reading);
  if (keep && instance[property] === undefined) define(instance, property, variant.name);
  return instance;
}

function readObject({ type, fields }: Plan, sent: Fields, reading: Reading): Fields {
  const instance = (type ? new type() : {}) as Fields;
  // Code may pass an instance where a model would send JSON. Its fields have their own names and final values.
  const isInstance = type !== undefined && sent instanceof type;
  let failed: Set<Field> | undefined;
  for (const field of fields) {
    if (field.presence === 'computed') continue;
    const value = isInstance ? sent[field.key] : own(sent, field.name);
    if (value === undefined) continue;
    if (value === null) {
      if (takesNull(field)) instance[field.key] = null;
      continue;
    }
    const before = reading.issues.length;
    reading.enter(field.name);
    const plain = field.transforms.length === 0 || (isInstance && !field.convertsFirst);
    const result = plain ? read(field.shape, value, reading) : transform(field, value, sent, reading, isInstance);
    reading.leave();
    if (reading.issues.length > before) (failed ??= new Set()).add(field);
    else if (result !== undefined) instance[field.key] = result;
  }
  // Rules come second because one may look at any other field.
  for (const field of fields) {
    if (!failed?.has(field)) checkRules(field, instance, reading);
  }
  return instance;
}

function takesNull({ presence, shape }: Field): boolean {
  return presence === 'nullable' || (shape.kind === 'enum' && shape.values.includes(null));
}

/** Applies `@Transform`. The type is checked on the way in where `@Type` converts the value, else on the way out. */
function transform(field: Field, sent: unknown, parent: Fields, reading: Reading, isFinal: boolean): unknown {
  const before = reading.issues.length;
  let value = field.convertsFirst ? read(field.shape, sent, reading) : undefined;
  const converted = field.convertsFirst && reading.issues.length === before;
  reading.issues.length = before;
  if (!converted) value = normalize(sent, reading);
  if (isFinal) return value;
  try {
    for (const step of field.transforms) {
      value = step({ value, key: field.key, obj: parent, type: PLAIN_TO_CLASS, options: {} });
    }
  } catch (thrown) {
    return reading.fail('transform', `could not be converted: ${toError(thrown).message}`);
  }
  return converted || value === undefined || value === null ? value : read(field.shape, value, reading);
}
