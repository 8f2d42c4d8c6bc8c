import type { Problem } from '../../errors/startup-error';
import type { Transform } from '../class-transformer';
import type { Constraint, Validation } from '../class-validator';
import type { DescriptionOptions } from '../descriptions';
import type { Class, JsonSchema } from '../schema';

/** The type of a value, from which both its JSON Schema and its parsing follow. */
export type Shape =
  | { readonly kind: 'string' | 'boolean' | 'date' | 'record' | 'any' }
  | { readonly kind: 'number' | 'integer'; readonly fromText?: boolean }
  | { readonly kind: 'enum'; readonly values: readonly unknown[]; readonly rule: string }
  | { readonly kind: 'array'; readonly items: Shape }
  | { readonly kind: 'object'; readonly plan: Plan }
  | Union;

export interface Union {
  readonly kind: 'union';
  readonly property: string;
  readonly variants: readonly Variant[];
  /** Whether the discriminator is set on an instance whose class does not declare it. */
  readonly keep: boolean;
}

export interface Variant {
  readonly name: string;
  readonly plan: Plan;
}

/** The fields of a DTO class, or the positional parameters of a method, which have no `type`. */
export interface Plan {
  readonly type?: Class;
  readonly description?: string;
  readonly fields: Field[];
  readonly problems: Problem[];
}

export interface Field {
  readonly key: string;
  /** What the model calls it. */
  readonly name: string;
  readonly shape: Shape;
  /** `computed` is a getter: its rules run, but the model does not send it. */
  readonly presence: 'required' | 'nullable' | 'optional' | 'conditional' | 'computed';
  readonly description?: string;
  readonly default?: unknown;
  readonly keywords?: JsonSchema;
  readonly itemKeywords?: JsonSchema;
  readonly conditions: readonly Condition[];
  readonly rules: readonly Rule[];
  readonly transforms: readonly Transform[];
  /** With `@Type`, class-transformer converts a value before `@Transform` sees it. */
  readonly convertsFirst?: boolean;
}

export type Condition = (object: object, value: unknown) => unknown;

export interface Rule {
  readonly name: string;
  readonly validation: Validation;
  readonly constraint: Constraint;
}

export function enumShape(options: NonNullable<DescriptionOptions['enum']>, rule = 'isEnum'): Shape {
  if (Array.isArray(options)) return { kind: 'enum', values: options, rule };
  // A numeric enum also maps each number back to its name.
  const members = options as Readonly<Record<string, string | number>>;
  const isReverse = (key: string) => typeof members[members[key]] === 'number' && `${members[members[key]]}` === key;
  const values = Object.keys(members)
    .filter((key) => !isReverse(key))
    .map((key) => members[key]);
  return { kind: 'enum', values: [...new Set(values)], rule };
}

/** The shape that a default value implies, since `limit = 10` emits no type. */
export function shapeOfDefault(value: unknown): Shape | undefined {
  const kind = typeof value;
  return kind === 'string' || kind === 'number' || kind === 'boolean' ? { kind } : undefined;
}

function plansIn(shape: Shape): Plan[] {
  if (shape.kind === 'array') return plansIn(shape.items);
  if (shape.kind === 'union') return shape.variants.map(({ plan }) => plan);
  return shape.kind === 'object' ? [shape.plan] : [];
}

/** Every plan within the given shapes, at any depth. */
export function reachablePlans(shapes: readonly Shape[]): Set<Plan> {
  const plans = new Set(shapes.flatMap(plansIn));
  for (const plan of plans) {
    for (const nested of plan.fields.flatMap(({ shape }) => plansIn(shape))) plans.add(nested);
  }
  return plans;
}
