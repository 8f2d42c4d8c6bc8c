import { allows } from './allows';
import type { Reading } from './reading';
import type { JsonSchema } from './schema';
import { isPlain, type Fields } from './values';

const ENCODED = /^\s*[[{]|^(?:true|false)$/;

/** The object, array or boolean that a model sent as JSON text; any other value as it is. */
export function decodeText(value: unknown): unknown {
  if (typeof value !== 'string' || !ENCODED.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/**
 * Copies a value within the limits. Given a schema, it also undoes two habits of models where the schema rules
 * them out: null for a field left out, and JSON text for an object, array or boolean.
 */
export function normalize(value: unknown, reading: Reading, json?: JsonSchema): unknown {
  const containers: object[] = [];

  function copy(sent: unknown): unknown {
    const encoded = json && typeof sent === 'string' && ENCODED.test(sent);
    const item = encoded && !allows(json, 'string', reading.path, containers) ? decodeText(sent) : sent;
    if (typeof item !== 'object' || item === null || !(Array.isArray(item) || isPlain(item))) return item;
    containers.push(item);
    const result = Array.isArray(item) ? copyItems(item) : copyFields(item as Fields);
    containers.pop();
    return result;
  }

  function copyItems(items: unknown[]): unknown[] {
    const result: unknown[] = [];
    for (let index = 0; index < items.length; index++) {
      reading.enter(index);
      result.push(copy(items[index]));
      reading.leave();
    }
    return result;
  }

  function copyFields(fields: Fields): Fields {
    const result: Fields = {};
    for (const key of Object.keys(fields)) {
      const sent = fields[key];
      if (key === '__proto__' || sent === undefined) continue;
      reading.enter(key);
      if (sent !== null || !json || allows(json, 'null', reading.path, containers)) result[key] = copy(sent);
      reading.leave();
    }
    return result;
  }

  return copy(value);
}
