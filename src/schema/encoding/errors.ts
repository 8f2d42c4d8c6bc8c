import { types } from 'node:util';
import { HeddleError } from '../../errors/heddle-error';
import { StartupError } from '../../errors/startup-error';
import { CodecError } from '../codec-error';
import type { Class } from '../schema';
import { SchemaError } from '../schema-error';

const NATIVE = [Error, TypeError, RangeError, SyntaxError, ReferenceError, EvalError, URIError, AggregateError];

/** The error classes that every codec knows, by name. */
export const BUILT_IN_ERRORS = new Map<string, Class>(
  [...NATIVE, HeddleError, StartupError, SchemaError, CodecError].map((type) => [type.name, type]),
);

const CREDENTIAL = /(authorization|^auth|cookie|header|secret|credential)s?$|token$|pass(word|wd|phrase)/i;
const KEY = /(api|access|private|secret)[-_]?key|connection[-_]?string/i;
const TRANSPORT = /^_?(req|request|res|response|config|options|requestOptions|client|socket|agent)$/i;

/** Whether a field within an error may hold a credential. HTTP clients hang the whole request on their errors. */
export function isSensitive(key: string, value: unknown): boolean {
  return CREDENTIAL.test(key) || KEY.test(key) || (typeof value === 'object' && value !== null && TRANSPORT.test(key));
}

export function isError(value: object): value is Error {
  if (value instanceof Error || types.isNativeError(value)) return true;
  return Object.prototype.toString.call(value) === '[object DOMException]';
}

/** The fields worth keeping, beside the name, message and stack. */
export function errorFields(error: Error): string[] {
  const keys = new Set([...Object.keys(error), ...['code', 'cause', 'errors'].filter((key) => key in error)]);
  return [...keys].filter((key) => key !== 'name' && key !== 'message' && key !== 'stack');
}

export function textOf(error: Error, key: 'name' | 'message' | 'stack'): string {
  try {
    return String(error[key] ?? '');
  } catch {
    return '';
  }
}
