import type { OutputUnit, Validator } from '@cfworker/json-schema';
import { toError } from '../errors/to-error';
import { pointerKeys } from './allows';
import { normalize } from './normalize';
import { parseWith, type Reading } from './reading';
import type { JsonSchema, Schema } from './schema';
import { formatPath, isObject, own, type Fields } from './values';

/** Keywords whose error only says that a part failed; the part's own error follows. */
const SUMMARIES = new Set(
  ['properties', 'patternProperties', 'additionalProperties', 'unevaluatedProperties', 'items', 'prefixItems']
    .concat(['additionalItems', 'unevaluatedItems', 'allOf', '$ref']),
);

/** A schema for arguments that are described by JSON Schema alone. References outside it are never fetched. */
export function fromJsonSchema(json: JsonSchema): Schema<Record<string, unknown>> {
  let validator: Validator | undefined;

  function check(sent: unknown, reading: Reading): unknown {
    const value = normalize(sent, reading, { ...json, type: 'object' });
    if (!isObject(value)) return reading.fail('type', 'must be an object');
    try {
      validator ??= createValidator(json);
      const { valid, errors } = validator.validate(value);
      if (!valid) report(errors, value, reading);
    } catch (thrown) {
      reading.fail('schema', `cannot be checked against its schema: ${toError(thrown).message.split('\n')[0]}`);
    }
    return value;
  }

  return { json, classes: [], parse: (sent) => parseWith((reading) => check(sent, reading)) };
}

function createValidator(json: JsonSchema): Validator {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded on first use, synchronously
  const library = require('@cfworker/json-schema') as typeof import('@cfworker/json-schema');
  // The library writes its own marks on a schema, so it gets a copy.
  return new library.Validator(JSON.parse(JSON.stringify(json)) as object, { shortCircuit: false });
}

function report(errors: OutputUnit[], value: Fields, reading: Reading): void {
  const specific = errors.filter(({ keyword }) => !SUMMARIES.has(keyword));
  for (const { instanceLocation, keyword, error } of specific.length > 0 ? specific : errors) {
    const path = pathTo(value, instanceLocation);
    const missing = keyword === 'required' ? /property "(.*)"\.$/s.exec(error)?.[1] : undefined;
    if (missing !== undefined) reading.fail(keyword, 'is required', formatPath([...path, missing]));
    else if (keyword === 'false') reading.fail('notAllowed', 'is not allowed', formatPath(path));
    else reading.fail(keyword, error, formatPath(path));
  }
}

function pathTo(root: Fields, pointer: string): (string | number)[] {
  let value: unknown = root;
  return pointerKeys(pointer).map((key) => {
    const step = Array.isArray(value) ? Number(key) : key;
    value = typeof value === 'object' && value !== null ? own(value as Fields, key) : undefined;
    return step;
  });
}
