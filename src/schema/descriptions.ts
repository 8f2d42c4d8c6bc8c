import { validatedFields } from './class-validator';
import type { Class } from './schema';
import { lineageOf } from './values';

/** What the compiler does not record about a parameter or a field. */
export interface DescriptionOptions {
  /** The model may leave it out. */
  readonly optional?: boolean;
  /** The values allowed: a list, or a TypeScript enum. */
  readonly enum?: readonly (string | number)[] | Readonly<Record<string, string | number>>;
}

export interface Description extends DescriptionOptions {
  readonly text: string;
}

interface Described {
  readonly descriptions: Map<string, Description>;
  readonly fields: Set<string>;
  readonly methods: Map<string, unknown>;
}

const described = new Map<object, Described>();

function keyOf(member?: string | symbol, parameterIndex?: number): string {
  return member === undefined ? '' : `${parameterIndex ?? ''}:${String(member)}`;
}

/** Records the description of a class, of one of its members, or of a method's parameter. */
export function setDescription(type: Class, description: Description, member?: string, parameterIndex?: number): void {
  const entry: Described = described.get(type) ?? { descriptions: new Map(), fields: new Set(), methods: new Map() };
  described.set(type, entry);
  entry.descriptions.set(keyOf(member, parameterIndex), description);
  if (member === undefined) return;

  // Decorators that wrap a method replace it only after all have run, so this is still the one the user wrote.
  const method: unknown = Object.getOwnPropertyDescriptor(type.prototype, member)?.value;
  if (typeof method === 'function') {
    if (!entry.methods.has(member)) entry.methods.set(member, method);
    return;
  }
  // Models write fields in the schema's order, so keep the order of declaration across both kinds of decorator.
  for (const field of [...validatedFields(type), member]) entry.fields.add(field);
}

export function findDescription(type: object, member?: string | symbol, index?: number): Description | undefined {
  const key = keyOf(member, index);
  for (const link of lineageOf(type)) {
    const description = described.get(link)?.descriptions.get(key);
    if (description) return description;
  }
  return undefined;
}

/** The `@LLMDescription` of a class, a member or a parameter, inherited if the class has none of its own. */
export function descriptionOf(target: object, member?: string | symbol, parameterIndex?: number): string | undefined {
  return findDescription(target, member, parameterIndex)?.text;
}

export function describedFields(type: Class): string[] {
  return [...(described.get(type)?.fields ?? [])];
}

/** A method of this very class as it was before any decorator wrapped it. */
export function unwrappedMethod(type: Class, member: string): unknown {
  return described.get(type)?.methods.get(member);
}

/** The described classes that hold data. One with described methods and no described field is a service. */
export function describedClasses(): Class[] {
  const data = [...described].filter(([, { fields, methods }]) => fields.size > 0 || methods.size === 0);
  return data.map(([type]) => type as Class);
}
