import { inspect } from 'node:util';
import { shapeOfType } from './dto/plan';
import { schemaOfShape } from './dto/schema-of-shape';
import type { Described, Schema, SchemaSource } from './schema';
import { SchemaError } from './schema-error';
import { fromStandardSchema, isStandardSchema } from './standard-schema';

const compiled = new WeakMap<object, Schema>();

/** Compiles a description once. Throws a `SchemaError` that lists whatever cannot be shown to a model. */
export function compileSchema<S extends SchemaSource>(source: S): Schema<Described<S>> {
  const schema = compiled.get(source) ?? compile(source);
  compiled.set(source, schema);
  return schema as Schema<Described<S>>;
}

function compile(source: unknown): Schema {
  if (isStandardSchema(source)) return fromStandardSchema(source);
  const shape = shapeOfType(source);
  if (shape) return schemaOfShape(shape);
  const where = typeof source === 'function' ? source.name : inspect(source, { depth: 0, breakLength: Infinity });
  const fix = 'Give a DTO class, String, Number, Boolean or a Standard Schema. Undefined suggests a circular import.';
  throw new SchemaError([{ where, what: 'this does not describe a value.', fix }]);
}
