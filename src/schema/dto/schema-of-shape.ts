import type { Problem } from '../../errors/startup-error';
import { parseWith } from '../reading';
import type { Schema } from '../schema';
import { SchemaError } from '../schema-error';
import { read } from './read';
import { reachablePlans, type Shape } from './shape';
import { toJson } from './to-json';

/** Turns a shape into a schema, or throws the problems of every class within it. */
export function schemaOfShape<T>(shape: Shape): Schema<T> {
  const plans = [...reachablePlans([shape])];
  const shapes = [shape, ...plans.flatMap(({ fields }) => fields.map((field) => field.shape))];
  const empty = [...new Set(shapes.flatMap(emptyClassIn))];
  const problems = [...plans.flatMap((plan) => plan.problems), ...empty.map(noFields)];
  if (problems.length > 0) throw new SchemaError(problems);
  return {
    json: toJson(shape),
    classes: plans.flatMap(({ type }) => type ?? []),
    parse: (value) => parseWith((reading) => read(shape, value, reading)),
  };
}

/** A variant of a union may be empty, since its discriminator says something; any other class may not. */
function emptyClassIn(shape: Shape): string[] {
  if (shape.kind === 'array') return emptyClassIn(shape.items);
  return shape.kind === 'object' && shape.plan.type && shape.plan.fields.length === 0 ? [shape.plan.type.name] : [];
}

function noFields(where: string): Problem {
  return {
    where,
    what: 'the class has no decorated fields, so a model has nothing to fill in.',
    fix: 'Put a validator or @LLMDescription on each field. If it is a service, inject it in the constructor.',
  };
}
