import { HeddleError } from '../errors/heddle-error';
import type { Class } from './schema';
import { lineageOf } from './values';

/** What class-validator records for one decorator. */
export interface Validation {
  readonly type: string;
  readonly name?: string;
  readonly propertyName: string;
  readonly constraints?: unknown[];
  readonly constraintCls?: unknown;
  readonly each?: boolean;
  readonly message?: string | ((args: ValidationArguments) => string);
  readonly validateIf?: (object: object, value: unknown) => boolean;
}

export interface ValidationArguments {
  readonly targetName: string;
  readonly property: string;
  readonly object: object;
  readonly value: unknown;
  readonly constraints?: unknown[];
}

export interface Constraint {
  readonly name?: string;
  readonly instance: {
    validate(value: unknown, args: ValidationArguments): unknown;
    defaultMessage?(args: ValidationArguments): string;
  };
}

interface Storage {
  readonly validationMetadatas: Map<unknown, Validation[]>;
  getTargetValidationMetadatas(type: Class, schema: undefined, always: false, strictGroups: false): Validation[];
  getTargetValidatorConstraints(constraintClass: unknown): Constraint[];
}

// Every copy of class-validator shares this global, so Heddle reads the user's rules without loading the library.
function storage(): Storage | undefined {
  const found = (globalThis as { classValidatorMetadataStorage?: Storage }).classValidatorMetadataStorage;
  if (!Array.isArray(found?.validationMetadatas)) return found;
  const message =
    'Heddle cannot read the rules of a class-validator before 0.14. Run: npm install class-validator@0.15';
  throw new HeddleError('MISSING_PACKAGE', message, { fatal: true });
}

/** The decorators that apply to a class, by class-validator's own rules of inheritance. */
export function validationsOf(type: Class): Validation[] {
  const all = storage();
  if (!all) return [];
  // The library looks for ancestors among every decorated class, which is quadratic over a startup. Show it only these.
  const related = lineageOf(type)
    .reverse()
    .map((link) => [link, all.validationMetadatas.get(link) ?? []] as const);
  const view = Object.create(all, { validationMetadatas: { value: new Map(related) } }) as Storage;
  return view.getTargetValidationMetadatas(type, undefined, false, false);
}

export function constraintsOf(validation: Validation): Constraint[] {
  return storage()?.getTargetValidatorConstraints(validation.constraintCls) ?? [];
}

/** The fields that this very class has decorated so far, in order. */
export function validatedFields(type: object): string[] {
  return (storage()?.validationMetadatas.get(type) ?? []).map(({ propertyName }) => propertyName);
}

export function validatedClasses(): Class[] {
  return [...(storage()?.validationMetadatas.keys() ?? [])].filter((key): key is Class => typeof key === 'function');
}
