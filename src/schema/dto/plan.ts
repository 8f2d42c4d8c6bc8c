import { isDeepStrictEqual } from 'node:util';
import { toError } from '../../errors/to-error';
import { declaredTypeOf, exposedNameOf, isExcluded, transformsOf } from '../class-transformer';
import { constraintsOf, validationsOf, type Validation } from '../class-validator';
import { declaredFields, designTypeOf } from '../declared-fields';
import { descriptionOf, findDescription } from '../descriptions';
import type { Class } from '../schema';
import { isUserClass, lineageOf, type Fields } from '../values';
import { fieldShape } from './field-shape';
import { keywordsOf } from './keywords';
import type { Condition, Field, Plan, Rule, Shape } from './shape';

const BUILT_IN = new Map<unknown, Shape>([
  [String, { kind: 'string' }],
  [Number, { kind: 'number' }],
  [Boolean, { kind: 'boolean' }],
]);

const plans = new WeakMap<Class, Plan>();

/** The shape of a type as the compiler emits it, if the type says enough. */
export function shapeOfType(type: unknown): Shape | undefined {
  // By name, because fake timers replace the global Date.
  if (typeof type === 'function' && /^(Clock)?Date$/.test(type.name)) return { kind: 'date' };
  return BUILT_IN.get(type) ?? (isUserClass(type) ? { kind: 'object', plan: planOf(type as Class) } : undefined);
}

function planOf(type: Class): Plan {
  const known = plans.get(type);
  if (known) return known;
  const plan: Plan = { type, description: descriptionOf(type), fields: [], problems: [] };
  // Stored before its fields are read, because they may lead back to it.
  plans.set(type, plan);

  const keys = declaredFields(type).filter((key) => !isExcluded(type, key));
  const samples = keys.length > 0 ? construct(type, plan) : [];
  const validations = validationsOf(type);
  for (const key of keys) {
    const applying = validations.filter(({ propertyName }) => propertyName === key);
    plan.fields.push(fieldOf(type, key, applying, samples, plan));
  }
  return plan;
}

/** Two instances, so that a constant default can be told from one such as a random id. */
function construct(type: Class, plan: Plan): Fields[] {
  try {
    return [new type(), new type()] as Fields[];
  } catch (thrown) {
    const what = `its constructor throws when called with no arguments: ${toError(thrown).message}`;
    plan.problems.push({ where: type.name, what, fix: 'Give a DTO class a constructor that needs no arguments.' });
    return [];
  }
}

function fieldOf(type: Class, key: string, validations: Validation[], samples: Fields[], plan: Plan): Field {
  const rules = validations.flatMap(rulesOf);
  const conditions = validations
    .filter((validation) => validation.type === 'conditionalValidation')
    .map(({ constraints }) => constraints?.[0] as Condition);
  const base = { key, name: exposedNameOf(type, key), rules, conditions, transforms: transformsOf(type, key) };
  if (isComputed(type, key)) return { ...base, shape: { kind: 'any' }, presence: 'computed' };

  const [initial, again] = samples.map((sample) => (Object.hasOwn(sample, key) ? sample[key] : undefined));
  const description = findDescription(type, key);
  const declared = declaredTypeOf(type, key);
  const evidence = { key, design: designTypeOf(type, key), declared, validations, rules, initial, description };
  const found = fieldShape(evidence, shapeOfType);
  if ('fix' in found) plan.problems.push({ where: `${type.name}.${key}`, ...found });
  const shape: Shape = 'fix' in found ? { kind: 'any' } : found;

  const isArray = shape.kind === 'array';
  return {
    ...base,
    shape,
    presence: description?.optional || initial !== undefined ? 'optional' : presenceOf(key, conditions),
    description: description?.text,
    default: isJsonDefault(initial) && isDeepStrictEqual(initial, again) ? initial : undefined,
    keywords: keywordsOf(
      rules.filter(({ validation }) => !isArray || !validation.each),
      shape,
    ),
    itemKeywords: isArray
      ? keywordsOf(
          rules.filter(({ validation }) => validation.each),
          shape.items,
        )
      : undefined,
    convertsFirst: declared !== undefined,
  };
}

function rulesOf(validation: Validation): Rule[] {
  if (validation.type !== 'customValidation' && validation.type !== 'isDefined') return [];
  return constraintsOf(validation).map((constraint) => ({
    name: constraint.name || validation.type,
    validation,
    constraint,
  }));
}

function isComputed(type: Class, key: string): boolean {
  const descriptors = lineageOf(type).map((link) => Object.getOwnPropertyDescriptor(link.prototype, key));
  const descriptor = descriptors.find((found) => found !== undefined);
  return descriptor?.get !== undefined && descriptor.set === undefined;
}

function isJsonDefault(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isJsonDefault);
  return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
}

function presenceOf(key: string, conditions: Condition[]): Field['presence'] {
  if (conditions.length === 0) return 'required';
  const checks = (value: unknown) => conditions.every((condition) => condition({ [key]: value }, value));
  try {
    // `@ValidateIf((_, value) => value !== null)` is how class-validator spells "required, but may be null".
    return checks(undefined) && !checks(null) ? 'nullable' : 'conditional';
  } catch {
    return 'conditional';
  }
}
