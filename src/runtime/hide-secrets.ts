import { inspect, types } from 'node:util';
import type { SecretMask } from '../journal/secrets';
import type { RunEvent } from './events';

/** The event with a placeholder wherever it held one of the run's secrets. */
export function hideInEvent(event: RunEvent, mask: SecretMask): RunEvent {
  if (event.type !== 'llmCallStarting' || !event.request) return hide(event, mask, new Set());
  // The whole conversation is searched only if someone reads it.
  const { request, ...rest } = event;
  const messages = { get: () => hide(request.messages, mask, new Set()), enumerable: true };
  return { ...hide(rest, mask, new Set()), request: Object.create(request, { messages }) as typeof request };
}

/** The error itself, unless logging it would show a secret. */
export function hideInFailure(error: Error, mask: SecretMask | undefined): Error {
  if (!mask) return error;
  const logged = `${error.message}\n${inspect(error, { depth: 6, maxStringLength: null })}`;
  return mask.hide(logged) === logged ? error : hideInError(error, mask, new Set([error]));
}

/** Copies only what has to change. */
function hide<T>(value: T, mask: SecretMask, path: Set<unknown>): T {
  if (typeof value === 'string') return mask.hide(value) as T;
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || path.has(value)) return value;
  if (value instanceof URL) return (mask.hide(value.href) === value.href ? value : mask.hide(value.href)) as T;
  path.add(value);
  const result = types.isNativeError(value) ? hideInError(value, mask, path) : hideInFields(value, mask, path);
  path.delete(value);
  return result as T;
}

function hideInFields(value: object, mask: SecretMask, path: Set<unknown>): object {
  const fields =
    types.isMap(value) || types.isSet(value) ? [...value].map((item, index) => [index, item]) : Object.entries(value);
  const hidden = fields.map(([key, field]) => [hide(key, mask, path), hide(field, mask, path)] as [string, unknown]);
  if (hidden.every(([key, field], index) => key === fields[index][0] && Object.is(field, fields[index][1])))
    return value;
  const items = hidden.map(([, field]) => field);
  if (types.isMap(value)) return new Map(items as [unknown, unknown][]);
  if (types.isSet(value)) return new Set(items);
  return Array.isArray(value)
    ? items
    : (Object.setPrototypeOf(Object.fromEntries(hidden), Object.getPrototypeOf(value)) as object);
}

/** An HTTP client's error drags its request along, headers and sockets included, so only its simple fields are kept. */
function hideInError(error: Error, mask: SecretMask, path: Set<unknown>): Error {
  const copy = new Error(
    mask.hide(error.message),
    'cause' in error ? { cause: hide(error.cause, mask, path) } : undefined,
  );
  Object.setPrototypeOf(copy, Object.getPrototypeOf(error));
  copy.stack = error.stack && mask.hide(error.stack);
  const simple = Object.entries(error).filter(([, field]) => typeof field !== 'object');
  return Object.assign(copy, hide(Object.fromEntries(simple), mask, path));
}
