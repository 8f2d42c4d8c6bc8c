import { types } from 'node:util';
import { toError } from '../../errors/to-error';
import { CodecError } from '../codec-error';
import type { Class } from '../schema';
import { define, formatPath, isPlain, lineageOf, type Fields } from '../values';
import { BUILT_IN_ERRORS, errorFields, isError, isSensitive, textOf } from './errors';
import type { KnownClasses } from './known-classes';
import { BYTE_VIEWS, MAX_DEPTH, MAX_VALUES, TAG, type ClassId } from './tag';

const tagged = (kind: string, value?: unknown) => ({ [TAG]: kind, value });

const base64 = (buffer: ArrayBufferLike, offset?: number, length?: number) =>
  Buffer.from(buffer, offset, length).toString('base64');

/** Turns one value into what JSON can hold. Plain data is returned as it is, with no copy. */
export class Packer {
  private readonly path: (string | number)[] = [];
  private readonly ancestors: object[] = [];
  private values = 0;
  private withinError = false;

  constructor(
    private readonly classes: KnownClasses,
    private readonly root: string,
  ) {}

  packRoot(value: unknown): unknown {
    try {
      return this.pack(value);
    } catch (thrown) {
      if (thrown instanceof CodecError) throw thrown;
      return this.refuse(`reading it threw "${toError(thrown).message}". Store plain data instead.`);
    }
  }

  private pack(value: unknown): unknown {
    switch (typeof value) {
      case 'string':
      case 'boolean':
        return value;
      case 'number':
        if (Object.is(value, -0)) return tagged('number', '-0');
        return Number.isFinite(value) ? value : tagged('number', String(value));
      case 'undefined':
        return tagged('undefined');
      case 'bigint':
        return tagged('bigint', String(value));
      case 'object': {
        if (value === null) return null;
        if (this.ancestors.includes(value)) this.refuse('it refers back to an object that holds it. Store an id.');
        if (this.ancestors.push(value) > MAX_DEPTH) this.refuse(`it is over ${MAX_DEPTH} levels deep. Flatten it.`);
        const packed = this.packObject(value);
        this.ancestors.pop();
        return packed;
      }
      default:
        return this.refuse(`it is a ${typeof value}. Store plain data instead.`);
    }
  }

  private packAt(step: string | number, value: unknown): unknown {
    if (++this.values > MAX_VALUES) this.refuse(`the whole holds over ${MAX_VALUES} values. Store less.`);
    if (typeof value === 'string') return value;
    this.path.push(step);
    const packed = this.pack(value);
    this.path.pop();
    return packed;
  }

  private packObject(value: object): unknown {
    const prototype = Object.getPrototypeOf(value) as object | null;
    if (prototype === Array.prototype && Array.isArray(value)) return this.packItems(value);
    if (prototype === null) return tagged('bare', this.packFields(value as Fields));
    if (isPlain(value)) return this.packFields(value as Fields);
    if (isError(value)) return this.packError(value);

    const type = prototype.constructor as Class | undefined;
    if (typeof type !== 'function' || type.prototype !== prototype) {
      this.refuse('it inherits from an object that is not a class. Store plain data instead.');
    }
    const builtIn = this.packBuiltIn(value, type.name);
    if (builtIn) return builtIn;
    const id = this.classes.identify(type);
    if (typeof id === 'string') this.refuse(`it is an instance of ${type.name || 'a nameless class'}, and ${id}`);
    return { [TAG]: 'instance', class: id, value: this.packFields({ ...value }) };
  }

  /** Goes by name and internal slots, since `instanceof` fails across realms and is true of subclasses. */
  private packBuiltIn(value: object, name: string): object | undefined {
    if (name === 'Array' && Array.isArray(value)) return this.packItems(value);
    if (/^(Clock)?Date$/.test(name) && types.isDate(value)) return tagged('Date', value.toJSON());
    if (name === 'Set' && types.isSet(value)) return tagged(name, this.packItems([...value]));
    if (name === 'Map' && types.isMap(value)) return tagged(name, this.packEntries([...value]));
    if (name === 'RegExp' && types.isRegExp(value)) return tagged(name, [value.source, value.flags]);
    if (name === 'URL' && Object.prototype.toString.call(value) === '[object URL]') return tagged(name, String(value));
    if (name === 'ArrayBuffer' && types.isArrayBuffer(value)) return tagged(name, base64(value));
    if ((name === 'Buffer' || BYTE_VIEWS.has(name)) && types.isTypedArray(value)) {
      return tagged(name, base64(value.buffer, value.byteOffset, value.byteLength));
    }
    return undefined;
  }

  private packItems(items: unknown[]): unknown[] {
    let result = items;
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      const packed = this.packAt(index, item);
      if (packed === item) continue;
      if (result === items) result = items.slice();
      result[index] = packed;
    }
    return result;
  }

  private packEntries(entries: [unknown, unknown][]): unknown[] {
    return entries
      .filter(([key, item]) => !(this.withinError && typeof key === 'string' && isSensitive(key, item)))
      .map(([key, item], index) => [this.packAt(index, key), this.packAt(typeof key === 'string' ? key : index, item)]);
  }

  private packFields(fields: Fields): unknown {
    let result = fields;
    for (const key of Object.keys(fields)) {
      const item = fields[key];
      const dropped = this.withinError && isSensitive(key, item);
      const packed = dropped ? undefined : this.packAt(key, item);
      if (packed === item) continue;
      if (result === fields) result = { ...fields };
      // JSON.stringify leaves out what is undefined.
      define(result, key, packed);
    }
    if (!Object.hasOwn(result, TAG)) return result;
    return tagged(
      'escaped',
      Object.entries(result).filter(([, item]) => item !== undefined),
    );
  }

  /** Never throws: a failure must be recordable whatever was thrown, so a field that cannot be stored is left out. */
  private packError(error: Error): unknown {
    const { path, ancestors, withinError } = this;
    const [pathLength, depth] = [path.length, ancestors.length];
    const fields: [string, unknown][] = [];
    this.withinError = true;
    for (const key of errorFields(error)) {
      try {
        const item = (error as unknown as Fields)[key];
        if (!isSensitive(key, item)) fields.push([key, this.packAt(key, item)]);
      } catch {
        path.length = pathLength;
        ancestors.length = depth;
      }
    }
    this.withinError = withinError;
    const [name, message, stack] = (['name', 'message', 'stack'] as const).map((key) => textOf(error, key));
    return { [TAG]: 'error', classes: this.errorClasses(error), name, message, stack, value: fields };
  }

  /** The error's class and ancestors, so that a process which lacks the first revives it as the nearest it has. */
  private errorClasses(error: Error): (ClassId | string)[] {
    const classes: (ClassId | string)[] = [];
    const type: unknown = (Object.getPrototypeOf(error) as object).constructor;
    for (const link of typeof type === 'function' ? lineageOf(type) : []) {
      const builtIn = BUILT_IN_ERRORS.get(link.name);
      if (builtIn && (builtIn === link || String(link).includes('[native code]'))) return [...classes, link.name];
      const id = this.classes.identify(link);
      if (typeof id !== 'string') classes.push(id);
    }
    return classes;
  }

  private refuse(reason: string): never {
    throw new CodecError(`Cannot store ${formatPath(this.path.slice(0, 30), this.root)}: ${reason}`);
  }
}
