import type { Problem } from '../errors/startup-error';
import { compileSchema } from './compile-schema';
import { findDescription } from './descriptions';
import { shapeOfType } from './dto/plan';
import { schemaOfShape } from './dto/schema-of-shape';
import { enumShape, shapeOfDefault, type Field, type Plan } from './dto/shape';
import type { Class, Schema, SchemaSource } from './schema';
import { SchemaError } from './schema-error';
import { signatureOf, type Signature } from './signature';
import { isStandardSchema } from './standard-schema';
import type { WrittenParameter } from './syntax';
import { own, type Fields } from './values';

export interface ParameterOptions {
  /** A parameter of this type is given the context and hidden from the model. */
  readonly contextType: unknown;
  readonly schema?: SchemaSource;
  /** The names of the parameters that the model sees, in order. */
  readonly names?: readonly string[];
}

export interface CompiledParameters {
  readonly schema: Schema<Record<string, unknown>>;
  /** Turns a value that `schema` has parsed into the method's arguments. */
  toArguments(value: Record<string, unknown>, ctx: unknown): unknown[];
}

type Unseen = Omit<Problem, 'where'>;

/** Describes a tool method's parameters to a model. Throws a `SchemaError` that lists every problem. */
export function compileParameters(type: Class, member: string, options: ParameterOptions): CompiledParameters {
  const where = `${type.name}.${member}`;
  const signature = signatureOf(type, member);
  if (options.schema) return fromSchema(where, options.schema, signature.types, options.contextType);

  if (!signature.types && signature.written()?.length !== 0) {
    const what = 'its parameters have no type metadata: "emitDecoratorMetadata" is off, or tsx or esbuild compiled it.';
    const fix =
      'Set "emitDecoratorMetadata": true ("jsc.transform.decoratorMetadata" for swc). ' +
      'tsx and esbuild never emit it: there, give @Tool({ schema }) a DTO or zod schema.';
    throw new SchemaError([{ where, what, fix }]);
  }
  const types = signature.types ?? [];
  const visible = types.filter((design) => design !== options.contextType);
  const [only] = visible;
  if (visible.length === 1 && !options.names && (isStandardSchema(only) || shapeOfType(only)?.kind === 'object')) {
    return fromSchema(where, only as SchemaSource, types, options.contextType);
  }
  return positional(type, member, signature, options);
}

function fromSchema(where: string, source: SchemaSource, types: Signature['types'], contextType: unknown) {
  const schema = compileAt(where, source);
  if (schema.json.type !== undefined && schema.json.type !== 'object') {
    const what = `its schema describes ${String(schema.json.type)}, but the arguments of a tool are an object.`;
    throw new SchemaError([{ where, what, fix: 'Wrap it in an object with one field.' }]);
  }
  const valueAt = types?.findIndex((design) => design !== contextType) ?? 0;
  // The parameter after the arguments can only be the context, even where `import type` has erased its class.
  const isContext = (design: unknown, index: number) =>
    design === contextType || (index === 1 && types?.length === 2 && isErased(design));
  if (types?.some((design, index) => index !== valueAt && !isContext(design, index))) {
    const what = 'it has a schema, so all its arguments arrive in one parameter, but it declares more.';
    throw new SchemaError([{ where, what, fix: 'Declare it as (args) or (args, ctx: RunContext).' }]);
  }
  const slots = types ?? [Object, contextType];
  return {
    schema: schema.json.type ? schema : { ...schema, json: { type: 'object', ...schema.json } },
    toArguments: (value: Fields, ctx: unknown) => slots.map((_, index) => (index === valueAt ? value : ctx)),
  };
}

/** A class's problems name its own fields, but a Standard Schema has no name, so its problems name the method. */
function compileAt(where: string, source: SchemaSource): Schema<Fields> {
  try {
    return compileSchema(source) as Schema<Fields>;
  } catch (error) {
    if (!(error instanceof SchemaError)) throw error;
    const isNamed = typeof source === 'function' && !isStandardSchema(source);
    const located = (problem: Problem) => ({ ...problem, where, what: `${problem.where}: ${problem.what}` });
    throw isNamed ? error : new SchemaError(error.problems.map(located));
  }
}

function positional(type: Class, member: string, signature: Signature, options: ParameterOptions): CompiledParameters {
  const types = signature.types ?? [];
  const indexes = [...types.keys()].filter((index) => types[index] !== options.contextType);
  const written = indexes.length > 0 ? signature.written() : [];
  const plan: Plan = { fields: [], problems: [] };
  const report = (problem: Unseen) => plan.problems.push({ where: `${type.name}.${member}`, ...problem });

  const unreadable = !written || (indexes.length > 0 && signature.isMinified());
  const naming = namingProblem(indexes.length, options.names, unreadable);
  if (naming) report(naming);

  const keys: (string | undefined)[] = types.map(() => undefined);
  for (const [position, index] of indexes.entries()) {
    const parameter = written?.[index];
    const name = options.names?.[position] ?? parameter?.name;
    const label = name === undefined ? `parameter ${index + 1}` : `parameter "${name}"`;
    const description = findDescription(type, member, index);
    const shape = description?.enum
      ? enumShape(description.enum)
      : (shapeOfType(types[index]) ?? shapeOfDefault(parameter?.literal));
    if (parameter?.isRest || !shape) {
      report(unseen(label, parameter?.isRest ? Array : types[index], parameter));
    } else if (name !== undefined) {
      keys[index] = name;
      const presence = description?.optional || parameter?.hasDefault ? 'optional' : 'required';
      const field: Field = { key: name, name, shape, presence, conditions: [], rules: [], transforms: [] };
      plan.fields.push({ ...field, description: description?.text, default: parameter?.literal });
    } else if (!naming) {
      report({
        what: `${label} is destructured, so it has no name.`,
        fix: 'Name it, or use @Tool({ parameterNames }).',
      });
    }
  }
  return {
    schema: schemaOfShape({ kind: 'object', plan }),
    toArguments: (value, ctx) => keys.map((key) => (key === undefined ? ctx : own(value, key))),
  };
}

function namingProblem(count: number, names: readonly string[] | undefined, unreadable: boolean): Unseen | undefined {
  const fix = 'List what the model sees, in order and without the RunContext, in @Tool({ parameterNames }).';
  if (!names) {
    const what =
      'the names of its parameters cannot be read: ' +
      'the method is minified, wrapped by a decorator, or compiled for a target before ES2017.';
    return unreadable ? { what, fix: `${fix} Or raise "target" ("jsc.target" for swc) to "es2022".` } : undefined;
  }
  if (names.length === count && new Set(names).size === count && !names.includes('__proto__')) return undefined;
  return { what: `it needs ${count} distinct parameter names, but has ${JSON.stringify(names)}.`, fix };
}

/** For an imported enum, swc and vitest emit the enum itself. */
function isErased(design: unknown): boolean {
  return design === Object || design === Function || typeof design !== 'function';
}

function unseen(label: string, design: unknown, parameter?: WrittenParameter): Unseen {
  if (design === Array) {
    return {
      what: `the type of ${label} is an array whose elements cannot be seen at run time.`,
      fix: 'Take a DTO class instead, with @IsString({ each: true }) on the field.',
    };
  }
  if (!isErased(design)) {
    const what = `the type of ${label} is ${(design as Class).name}, which a model cannot send.`;
    return { what, fix: 'Use a string, number, boolean, Date or DTO class.' };
  }
  if (/^_?(ctx|context|runContext)$/.test(parameter?.name ?? '')) {
    return {
      what: `the type of ${label} cannot be seen at run time, as happens with \`import type { RunContext }\`.`,
      fix: "Declare it as RunContext, imported without `type`: import { RunContext } from 'heddle'.",
    };
  }
  return {
    what: `the type of ${label} cannot be seen at run time: it is a union, enum, interface or \`import type\`.`,
    fix: 'Use a string, number, boolean, Date or DTO class, or list its values with @LLMDescription(text, { enum }).',
  };
}
