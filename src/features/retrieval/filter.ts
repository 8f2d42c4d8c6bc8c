import { HeddleError } from '../../errors/heddle-error';

export type Scalar = string | number | boolean;

/** Flat facts about a document, to filter by. An array matches by any of its items. */
export type Metadata = Readonly<Record<string, Scalar | readonly Scalar[]>>;

export interface Range {
  readonly gt?: number;
  readonly gte?: number;
  readonly lt?: number;
  readonly lte?: number;
}

/** Every field must match: a value, one of several, or a range of numbers. */
export type Where = Readonly<Record<string, Scalar | readonly Scalar[] | Range>>;

/** One field of a `Where`, checked. */
export type Condition =
  | { readonly field: string; readonly anyOf: readonly Scalar[] }
  | { readonly field: string; readonly range: Required<Range> };

const MAX_FIELDS = 32;
const OPEN: Required<Range> = { gt: -Infinity, gte: -Infinity, lt: Infinity, lte: Infinity };

export function invalidValue(message: string): HeddleError {
  return new HeddleError('INVALID_VALUE', message);
}

export function conditionsOf(where: Where): Condition[] {
  const fields = hasFields(where) ? Object.entries(where) : undefined;
  if (!fields || fields.length > MAX_FIELDS)
    throw invalidValue(`"where" takes an object of up to ${MAX_FIELDS} fields.`);
  return fields.map(([field, wanted]) => {
    if (itemsOf(wanted).every(isScalar)) return { field, anyOf: itemsOf(wanted) as Scalar[] };
    const bounds = hasFields(wanted) ? Object.entries(wanted) : [];
    if (bounds.length > 0 && bounds.every(([name, bound]) => Object.hasOwn(OPEN, name) && Number.isFinite(bound))) {
      return { field, range: { ...OPEN, ...(wanted as Range) } };
    }
    // An undefined value too, since a filter that dropped it would show one tenant another's documents.
    throw invalidValue(
      `The filter on ${JSON.stringify(field)} must be a string, a number, a boolean, an array of those, ` +
        'or a range of numbers such as { gte: 2020, lt: 2025 }.',
    );
  });
}

export function checkMetadata(id: string, metadata: Metadata): void {
  const fields = hasFields(metadata) ? Object.entries(metadata) : [['', metadata] as const];
  const bad = fields.find(([, value]) => !itemsOf(value).every(isScalar));
  if (!bad && hasFields(metadata)) return;
  const subject = bad?.[0] ? `The metadata field ${JSON.stringify(bad[0])}` : 'The metadata';
  throw invalidValue(
    `${subject} of document ${JSON.stringify(id)} cannot be kept. ` +
      'Each field is a string, a finite number, a boolean or an array of those. Give a date as a number.',
  );
}

export function satisfies(metadata: Metadata, condition: Condition): boolean {
  const held = Object.hasOwn(metadata, condition.field) ? itemsOf(metadata[condition.field]) : [];
  if ('anyOf' in condition) return held.some((value) => condition.anyOf.includes(value));
  const { gt, gte, lt, lte } = condition.range;
  return held.some((value) => typeof value === 'number' && value > gt && value >= gte && value < lt && value <= lte);
}

export function itemsOf<T>(value: T | readonly T[]): readonly T[] {
  return Array.isArray(value) ? value : [value as T];
}

function isScalar(value: unknown): boolean {
  return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
}

/** A Date or a Map has no fields to read, and would pass for a filter that matches everything. */
function hasFields(value: unknown): boolean {
  return Object.prototype.toString.call(value) === '[object Object]';
}
