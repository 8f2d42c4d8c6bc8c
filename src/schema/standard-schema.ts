import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { toError } from '../errors/to-error';
import { normalize } from './normalize';
import { parseWith, type Reading } from './reading';
import type { JsonSchema, Schema } from './schema';
import { SchemaError } from './schema-error';
import { formatPath, isThenable } from './values';

export function isStandardSchema(source: unknown): source is StandardSchemaV1 {
  return typeof (source as Partial<StandardSchemaV1> | undefined)?.['~standard']?.validate === 'function';
}

export function fromStandardSchema(source: StandardSchemaV1): Schema {
  const standard = source['~standard'];
  const json = jsonOf(standard);

  function check(sent: unknown, reading: Reading): Checked {
    const checked: Checked = {};
    const settle = (result: StandardSchemaV1.Result<unknown>) => {
      if (result.issues) report(result.issues, reading);
      else checked.value = result.value;
    };
    const result = standard.validate(normalize(sent, reading, json));
    if (!isThenable(result)) settle(result);
    else reading.pending.push(result.then(settle, (thrown) => reading.fail('invalid', toError(thrown).message)));
    return checked;
  }

  return {
    json,
    classes: [],
    parse(sent) {
      const parsed = parseWith<Checked>((reading) => check(sent, reading));
      if (!isThenable(parsed)) return parsed.issues ? parsed : { value: parsed.value.value };
      return parsed.then((late) => (late.issues ? late : { value: late.value.value }));
    },
  };
}

/** Holds a value that may arrive after the reading has returned. */
interface Checked {
  value?: unknown;
}

function report(issues: readonly StandardSchemaV1.Issue[], reading: Reading): void {
  if (issues.length === 0) reading.fail('invalid', 'is not valid');
  for (const issue of issues) {
    const keys = Array.from(issue.path ?? [], (step) => (typeof step === 'object' ? step.key : step));
    const path = formatPath(keys.map((key) => (typeof key === 'number' ? key : String(key))));
    // The standard has no name for the rule; zod and ArkType call it `code`, Valibot `type`.
    const { code, type } = issue as { code?: unknown; type?: unknown };
    reading.fail(String(code ?? type ?? 'invalid'), issue.message, path);
  }
}

function jsonOf(standard: StandardSchemaV1.Props & Partial<StandardJSONSchemaV1.Props>): JsonSchema {
  const where = `${standard.vendor} schema`;
  if (!standard.jsonSchema) {
    const what = 'it does not implement Standard JSON Schema, so it cannot be shown to a model.';
    const fix = "Use zod 4.2 or later (not zod/mini), Valibot's toStandardJsonSchema(), or a DTO class.";
    throw new SchemaError([{ where, what, fix }]);
  }
  try {
    const { $schema, ...json } = standard.jsonSchema.input({ target: 'draft-2020-12' });
    return json;
  } catch (thrown) {
    const what = `it has no JSON Schema: ${toError(thrown).message}.`;
    const fix = 'Accept a JSON type and convert it, such as z.iso.datetime().transform((text) => new Date(text)).';
    throw new SchemaError([{ where, what, fix }]);
  }
}
