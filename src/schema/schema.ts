import type { StandardSchemaV1 } from '@standard-schema/spec';

export type Class<T = object> = new (...args: never[]) => T;

export type JsonSchema = { readonly [keyword: string]: unknown };

/** How users describe a value: a DTO class, `String`, `Number`, `Boolean`, or a Standard Schema such as zod's. */
export type SchemaSource<T = unknown> = StandardSchemaV1<unknown, T> | Class<T>;

/** The type of value that a `SchemaSource` describes. */
export type Described<Source> = Source extends StandardSchemaV1
  ? StandardSchemaV1.InferOutput<Source>
  : Source extends StringConstructor
    ? string
    : Source extends NumberConstructor
      ? number
      : Source extends BooleanConstructor
        ? boolean
        : Source extends Class<infer T>
          ? T
          : never;

/** One broken rule. `path` reads like `items[0].cents`, and is empty for the value itself. */
export interface Issue {
  readonly path: string;
  readonly rule: string;
  readonly message: string;
}

export type Parsed<T> = { readonly value: T; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** A description compiled once: the JSON Schema that a model sees and the parser that checks what it sends. */
export interface Schema<T = unknown> {
  readonly json: JsonSchema;
  /** Classes that parsed values may hold, which the codec must therefore know. */
  readonly classes: readonly Class[];
  /** Never changes `value`, and never throws on bad input. Returns a promise only if a rule is asynchronous. */
  parse(value: unknown): Parsed<T> | Promise<Parsed<T>>;
}

export function describeIssues(issues: readonly Issue[]): string {
  return issues.map(({ path, rule, message }) => `${path || '(value)'}: ${message} [${rule}]`).join('\n');
}
