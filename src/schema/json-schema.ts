import type { OutputUnit, Validator } from '@cfworker/json-schema';
import { toError } from '../errors/to-error';
import { pointerKeys } from './allows';
import { normalize } from './normalize';
import { parseWith, type Reading } from './reading';
import type { JsonSchema, Schema } from './schema';
import { formatPath, isObject, own, type Fields } from './values';

/** Keywords whose error only says that a part failed; the part's own error follows. */
const SUMMARIES = new Set(
  ['properties', 'patternProperties', 'additionalProperties', 'unevaluatedProperties', 'items', 'prefixItems'].concat([
    'additionalItems',
    'unevaluatedItems',
    'allOf',
    '$ref',
  ]),
);

/** Recursive unions can take time exponential in the depth of a value, so the references followed are counted. */
const BASE_REFERENCES = 50_000;
const REFERENCES_PER_VALUE = 200;

/** A schema for arguments that are described by JSON Schema alone. References outside it are never fetched. */
export function fromJsonSchema(json: JsonSchema): Schema<Record<string, unknown>> {
  return compile(json, true) as Schema<Record<string, unknown>>;
}

/** The same for a value that need not be an object. */
export function valueFromJsonSchema(json: JsonSchema): Schema {
  return compile(json, false);
}

function compile(json: JsonSchema, mustBeObject: boolean): Schema {
  let validator: Validator | undefined;
  let budget = 0;

  function spend(): void {
    if (--budget < 0) throw new Error('it takes too many steps, so send a less deeply nested value');
  }

  function check(sent: unknown, reading: Reading): unknown {
    const value = normalize(sent, reading, mustBeObject ? { ...json, type: 'object' } : json);
    if (mustBeObject && !isObject(value)) return reading.fail('type', 'must be an object');
    try {
      budget = BASE_REFERENCES + REFERENCES_PER_VALUE * reading.values;
      validator ??= createValidator(json, spend);
      const { valid, errors } = validator.validate(value);
      if (!valid) report(errors, value, reading);
    } catch (thrown) {
      reading.fail('schema', `cannot be checked against its schema: ${toError(thrown).message.split('\n')[0]}`);
    }
    return value;
  }

  return { json, classes: [], parse: (sent) => parseWith((reading) => check(sent, reading)) };
}

function createValidator(json: JsonSchema, onReference: () => void): Validator {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded on first use, synchronously
  const library = require('@cfworker/json-schema') as typeof import('@cfworker/json-schema');
  let hasReferences = false;
  // The library writes its own marks on a schema, so it gets a copy, which also tells when a reference is followed.
  const copy = JSON.parse(JSON.stringify(json), (_, part: unknown) => {
    if (!isObject(part)) return part;
    if (typeof part.pattern === 'string') part.pattern = unicodePattern(part.pattern);
    for (const keyword of ['$ref', '$dynamicRef', '$recursiveRef']) {
      const target = part[keyword];
      if (typeof target !== 'string') continue;
      hasReferences = true;
      const get = () => {
        onReference();
        return target;
      };
      Object.defineProperty(part, keyword, { get });
    }
    return part;
  }) as object;
  // Listing every error of a recursive union would walk each branch at each level.
  return new library.Validator(copy, { shortCircuit: hasReferences });
}

/** Servers in other languages write `\_` or `[\w-.]`, which JavaScript's Unicode mode refuses. */
function unicodePattern(pattern: string): string {
  try {
    return new RegExp(pattern, 'u').source;
  } catch {
    return pattern.replace(/\\([\s\S])(-?)/g, (whole, escaped: string, dash: string) => {
      if ('wdsWDS'.includes(escaped) && dash) return `\\${escaped}\\x2d`;
      return /[ -/:-@[-`{-~]/.test(escaped) ? `\\x${escaped.charCodeAt(0).toString(16)}${dash}` : whole;
    });
  }
}

function report(errors: OutputUnit[], value: unknown, reading: Reading): void {
  const specific = errors.filter(({ keyword }) => !SUMMARIES.has(keyword));
  for (const { instanceLocation, keyword, error } of specific.length > 0 ? specific : errors) {
    const path = pathTo(value, instanceLocation);
    const missing = keyword === 'required' ? /property "(.*)"\.$/s.exec(error)?.[1] : undefined;
    if (missing !== undefined) reading.fail(keyword, 'is required', formatPath([...path, missing]));
    else if (keyword === 'false') reading.fail('notAllowed', 'is not allowed', formatPath(path));
    else reading.fail(keyword, error, formatPath(path));
  }
}

function pathTo(root: unknown, pointer: string): (string | number)[] {
  let value: unknown = root;
  return pointerKeys(pointer).map((key) => {
    const step = Array.isArray(value) ? Number(key) : key;
    value = typeof value === 'object' && value !== null ? own(value as Fields, key) : undefined;
    return step;
  });
}
