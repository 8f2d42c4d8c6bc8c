import { inspect } from 'node:util';
import type { Token } from '../../decorators/module';
import type { Class } from '../../schema/schema';
import { isObject } from '../../schema/values';

export function isClass(value: unknown): value is Class {
  return typeof value === 'function' && value.prototype !== undefined;
}

export function isToken(value: unknown): value is Token {
  return typeof value === 'string' || typeof value === 'symbol' || isClass(value);
}

/** Nest's `@Module` records each of its lists under the list's own name. */
export function isNestModule(type: object): boolean {
  return ['imports', 'providers', 'controllers'].some((list) => Reflect.hasOwnMetadata(list, type));
}

/** A token, or whatever stands in place of one, for a message. Objects are not printed, as they may hold secrets. */
export function nameOf(value: unknown): string {
  if (isClass(value)) return value.name || 'an anonymous class';
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'string') return JSON.stringify(value);
  if (Array.isArray(value)) return 'an array';
  return isObject(value) ? 'an object' : inspect(value);
}

export const CIRCULAR_IMPORT_FIX =
  'Two files probably import each other, so the value was not yet defined. Move what they share to a third file.';
