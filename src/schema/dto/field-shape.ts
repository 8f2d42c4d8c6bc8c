import type { Problem } from '../../errors/startup-error';
import type { DeclaredType, Discriminator } from '../class-transformer';
import type { Validation } from '../class-validator';
import type { DescriptionOptions } from '../descriptions';
import { shapeOfRules } from './keywords';
import { enumShape, shapeOfDefault, type Rule, type Shape, type Variant } from './shape';

/** All that can be seen of a field at run time. */
interface Evidence {
  readonly key: string;
  readonly design: unknown;
  readonly declared?: DeclaredType;
  readonly validations: readonly Validation[];
  readonly rules: readonly Rule[];
  readonly initial: unknown;
  readonly description?: DescriptionOptions;
}

type Unseen = Omit<Problem, 'where'>;
type ShapeOfType = (type: unknown) => Shape | undefined;

const NAME_THE_TYPE = 'Add a validator such as @IsString(), @Type(() => SomeClass), or @IsObject() for any object.';

const ONE_OR_MANY: Unseen = {
  what: 'it cannot be seen at run time whether it holds one object or an array, as with `| null`, tsx or esbuild.',
  fix: 'Add @IsArray() for an array, or @ValidateNested() for one object.',
};

/** Works out a field's type, or says why that cannot be done. */
export function fieldShape(evidence: Evidence, shapeOfType: ShapeOfType): Shape | Unseen {
  const { key, design, declared, validations, rules, initial } = evidence;
  if (key === '__proto__' || key === 'constructor') {
    return { what: 'a field of this name would change what class the object has.', fix: 'Rename the field.' };
  }
  if (declared && !declared.discriminator && declared.type === undefined) {
    return { what: 'its @Type gives no class.', fix: 'Return one class from @Type, or give it a discriminator.' };
  }
  if (design === Map || design === Set) {
    return { what: 'a model cannot send a Map or a Set.', fix: 'Use an array, or a Record with @IsObject().' };
  }

  const saysArray =
    Array.isArray(initial) ||
    rules.some(({ name }) => /^(isArray$|array[A-Z])/.test(name)) ||
    validations.some(({ each }) => each);
  if (design !== Array && !(saysArray && (design === Object || design === undefined))) {
    if (mayBeArray(evidence, shapeOfType)) return ONE_OR_MANY;
    return valueShape(evidence, rules, design, shapeOfType) ?? shapeOfDefault(initial) ?? unseen(design);
  }

  const items = valueShape(
    evidence,
    rules.filter(({ validation }) => validation.each),
    undefined,
    shapeOfType,
  );
  if (items) return 'fix' in items ? items : { kind: 'array', items };
  return {
    what: 'its type is an array whose elements cannot be seen at run time.',
    fix: 'Add a validator such as @IsString({ each: true }), or @Type(() => SomeClass) for objects.',
  };
}

/** `@Type(() => Line)` is written the same for `Line` and `Line[]`, so something else has to tell them apart. */
function mayBeArray({ design, declared, validations, rules, initial }: Evidence, shapeOfType: ShapeOfType): boolean {
  if (design !== undefined && design !== Object) return false;
  // A union of classes is always emitted as Object.
  const isClass = declared?.discriminator ? design === undefined : shapeOfType(declared?.type)?.kind === 'object';
  const saysOne =
    (initial !== undefined && initial !== null) ||
    validations.some(({ type }) => type === 'nestedValidation') ||
    rules.some(({ name }) => /^(isObject|isNotEmptyObject|isInstance)$/.test(name));
  return isClass && !saysOne;
}

function valueShape(
  { declared, description, validations }: Evidence,
  rules: readonly Rule[],
  design: unknown,
  shapeOfType: ShapeOfType,
): Shape | Unseen | undefined {
  if (declared?.discriminator) return unionShape(declared, declared.discriminator, shapeOfType);
  if (description?.enum) return enumShape(description.enum);
  const typed = shapeOfType(declared?.type ?? design);
  if (typed?.kind === 'object') return typed;

  const ruled = shapeOfRules(rules);
  if (typed && ruled && contradicts(typed, ruled) && !declared) {
    const what = `its type is ${typed.kind} but its validators demand ${ruled.kind}, so no value would fit both.`;
    return { what, fix: 'Change the type or the validator. A Date takes @IsDate(); a string takes @IsDateString().' };
  }
  // With @Type, the validators may describe what @Transform makes of the value, not what the model sends.
  const shape = typed && ruled && contradicts(typed, ruled) ? typed : (ruled ?? typed);
  if (shape?.kind === 'number' || shape?.kind === 'integer') return { ...shape, fromText: declared?.type === Number };
  // @ValidateNested means a class, whose rules would be skipped if it were taken for any object.
  const isRecord =
    rules.some(({ name }) => name === 'isObject' || name === 'isNotEmptyObject') &&
    !validations.some(({ type }) => type === 'nestedValidation');
  return shape ?? (isRecord ? { kind: 'record' } : undefined);
}

function contradicts(typed: Shape, ruled: Shape): boolean {
  return ruled.kind !== 'enum' && typed.kind !== (ruled.kind === 'integer' ? 'number' : ruled.kind);
}

function unionShape(declared: DeclaredType, union: Discriminator, shapeOfType: ShapeOfType): Shape | Unseen {
  const { property, subTypes } = union;
  const variants: Variant[] = [];
  for (const { name, value } of subTypes) {
    const shape = shapeOfType(value);
    if (shape?.kind !== 'object') {
      return { what: `its subtype "${name}" is not a class.`, fix: 'Define the subtype above this class.' };
    }
    variants.push({ name, plan: shape.plan });
  }
  if (variants.length === 0) return { what: 'its discriminator has no subtypes.', fix: 'List them in subTypes.' };
  return { kind: 'union', property, variants, keep: declared.keepDiscriminatorProperty === true };
}

function unseen(design: unknown): Unseen {
  if (design === undefined) {
    return {
      what:
        'it has no type metadata: tsx and esbuild emit none, a circular import erases it, ' +
        'and a file that loads before reflect-metadata loses it.',
      fix: `${NAME_THE_TYPE} Or set "emitDecoratorMetadata", and start your entry file with import 'reflect-metadata'.`,
    };
  }
  if (design === Object || design === Function) {
    return {
      what: 'its type cannot be seen at run time: it is a union, an interface, or a class behind `import type`.',
      fix: NAME_THE_TYPE,
    };
  }
  // For an imported enum, swc and vitest emit the enum itself.
  if (typeof design !== 'function') {
    return { what: 'its type is an enum, but no validator says so.', fix: 'Add @IsEnum(TheEnum).' };
  }
  const what = `a model cannot send a ${(design as { name?: string }).name}.`;
  return { what, fix: 'Use a string, number, boolean, Date, array or DTO class.' };
}
