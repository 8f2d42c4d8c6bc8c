import type { Class } from './schema';

export type Fields = Record<string, unknown>;

/** The keys and indexes that lead to a value. */
export type Path = readonly (string | number)[];

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether an object is as a literal would make it, in this realm or another (jest runs tests in one of its own). */
export function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === Object.prototype || prototype === null) return true;
  return Object.getPrototypeOf(prototype) === null && prototype.constructor?.name === 'Object';
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | null | undefined)?.then === 'function';
}

export function own(object: Fields, key: string): unknown {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Sets an own field, bypassing inherited setters such as `__proto__`. */
export function define(object: object, key: string, value: unknown, enumerable = true): void {
  Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
}

export function isUserClass(type: unknown): boolean {
  if (typeof type !== 'function' || !type.prototype || type.name === 'Buffer' || type.name === 'URL') return false;
  return !/\{\s*\[native code\]\s*\}$/.test(Function.prototype.toString.call(type).slice(-40));
}

/** A class and then its ancestors, nearest first. */
export function lineageOf(type: object): Class[] {
  const lineage: Class[] = [];
  for (let link = type as Class | null; link?.prototype; link = Object.getPrototypeOf(link) as Class | null) {
    lineage.push(link);
  }
  return lineage;
}

export function formatPath(path: Path, root = ''): string {
  return path.reduce<string>((text, step) => {
    if (typeof step === 'number') return `${text}[${step}]`;
    if (!/^[\p{L}_$][\p{L}\p{N}_$]{0,99}$/u.test(step)) return `${text}[${JSON.stringify(step.slice(0, 100))}]`;
    return text ? `${text}.${step}` : step;
  }, root);
}
