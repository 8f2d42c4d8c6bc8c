import type { JsonSchema } from '../../schema/schema';
import { isObject } from '../../schema/values';
import { type Fields, fields, list, memoize, text } from './json';
import { demote, hasType, mapValues, resolveRef, rewrite, without } from './schemas';

const STRUCTURE = [
  'type',
  'properties',
  'required',
  'additionalProperties',
  'items',
  'anyOf',
  'enum',
  'const',
  '$ref',
  '$defs',
  'definitions',
  'description',
  'title',
];
const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'minItems', 'maxItems'];
const NOTES = ['default', 'examples', 'minLength', 'maxLength', 'uniqueItems', 'pattern', 'format', 'deprecated'];
const FORMATS = ['date-time', 'time', 'date', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uuid'];

/**
 * The schema in the subset that both OpenAI and Anthropic enforce, or undefined if that would change its shape, as it
 * would for a map, a tuple or a field of any type.
 */
function closed(schema: JsonSchema, enforced: readonly string[], finish: (node: JsonSchema) => JsonSchema) {
  let possible = schema.type === 'object' && !schema.anyOf && !schema.oneOf;
  const result = rewrite(schema, (original) => {
    const { oneOf, ...rest } = without(original, ['$schema', 'discriminator']);
    const kept = FORMATS.includes(text(rest.format)) ? [...enforced, 'format'] : enforced;
    let node = demote(
      oneOf ? { ...rest, anyOf: oneOf } : rest,
      [...BOUNDS, ...NOTES].filter((key) => !kept.includes(key)),
    );

    possible &&=
      !(oneOf && rest.anyOf) && Object.keys(node).every((key) => STRUCTURE.includes(key) || kept.includes(key));
    if (node.$ref) {
      possible &&= resolveRef(schema, node.$ref) !== undefined;
      // A reference may have no other keyword beside it.
      return node.description ? { description: node.description, anyOf: [{ $ref: node.$ref }] } : { $ref: node.$ref };
    }
    if (node.anyOf) {
      possible &&= !node.properties && list(node.anyOf).every(isObject);
      return without(node, ['type']);
    }
    possible &&= node.type !== undefined && (!hasType(node, 'array') || isObject(node.items));
    if (!hasType(node, 'object')) return node;

    const properties = fields(node.properties);
    possible &&=
      node.additionalProperties === false ||
      (node.additionalProperties === undefined && Object.keys(properties).length > 0);
    possible &&=
      Object.values(properties).every(isObject) &&
      list(node.required).every((name) => Object.hasOwn(properties, text(name)));
    node = { ...node, properties, additionalProperties: false };
    return finish(node);
  });
  return possible ? result : undefined;
}

function allowsNull(node: JsonSchema): boolean {
  if (node.enum) return list(node.enum).includes(null);
  return hasType(node, 'null') || list(node.anyOf ?? node.oneOf).some((branch) => allowsNull(fields(branch)));
}

function nullable(node: JsonSchema): JsonSchema {
  if (allowsNull(node)) return node;
  if (node.anyOf) return { ...node, anyOf: [...list(node.anyOf), { type: 'null' }] };
  if (node.$ref || node.enum || 'const' in node) return { anyOf: [node, { type: 'null' }] };
  return { ...node, type: [node.type, 'null'].flat() };
}

function depthOf(node: unknown): number {
  const { properties, items, anyOf, $defs } = fields(node);
  const children = [
    ...Object.values(fields(properties)),
    ...Object.values(fields($defs)),
    ...list(anyOf),
    ...(items ? [items] : []),
  ];
  return (properties ? 1 : 0) + children.reduce<number>((deepest, child) => Math.max(deepest, depthOf(child)), 0);
}

/** The schema for OpenAI's strict mode, where an optional field is required and nullable. Null if there is none. */
export const openaiStrict = memoize((schema: JsonSchema): JsonSchema | null => {
  let properties = 0;
  let values = 0;
  const strict = closed(schema, BOUNDS, (node) => {
    const required = new Set(list(node.required));
    const all = mapValues(fields(node.properties), (value, name) =>
      required.has(name) ? value : nullable(fields(value)),
    );
    properties += Object.keys(all).length;
    return { ...node, properties: all, required: Object.keys(all) };
  });
  rewrite(schema, (node) => {
    values += list(node.enum).length;
    return node;
  });
  return strict && properties <= 5000 && values <= 1000 && depthOf(strict) <= 10 ? strict : null;
});

/** The schema for Anthropic's structured output, which takes no recursion. Null if there is none. */
export const anthropicStrict = memoize((schema: JsonSchema): JsonSchema | null => {
  return (!isRecursive(schema, schema, new Map()) && closed(schema, [], (node) => node)) || null;
});

function isRecursive(root: JsonSchema, schema: JsonSchema, open: Map<JsonSchema, boolean>): boolean {
  if (open.has(schema)) return open.get(schema) === true;
  open.set(schema, true);
  let found = false;
  rewrite(without(schema, ['$defs', 'definitions']), (node) => {
    const target = resolveRef(root, node.$ref);
    found ||= target !== undefined && isRecursive(root, target, open);
    return node;
  });
  open.set(schema, false);
  return found;
}

/** Takes out the nulls that strict mode made the model write for fields it meant to leave out. */
export function restoreAbsence(value: unknown, node: JsonSchema, root: JsonSchema = node): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const shapes = shapesOf(node, root, new Set());
  if (Array.isArray(value)) {
    const items = { anyOf: shapes.map((shape) => fields(shape.items)) };
    return value.map((item) => restoreAbsence(item, items, root));
  }
  const shape = shapes.find((each) => fits(fields(value), each));
  if (!shape) return value;
  const properties = fields(shape.properties);
  const meant = Object.entries(value).filter(([name, item]) => {
    return (
      item !== null ||
      list(shape.required).includes(name) ||
      shapesOf(fields(properties[name]), root, new Set()).some(allowsNull)
    );
  });
  return Object.fromEntries(meant.map(([name, item]) => [name, restoreAbsence(item, fields(properties[name]), root)]));
}

function shapesOf(node: JsonSchema, root: JsonSchema, seen: Set<JsonSchema>): JsonSchema[] {
  if (seen.has(node)) return [];
  seen.add(node);
  const branches = node.$ref ? [resolveRef(root, node.$ref)] : list(node.anyOf ?? node.oneOf);
  return branches.length > 0 ? branches.flatMap((branch) => shapesOf(fields(branch), root, seen)) : [node];
}

function fits(value: Fields, { properties }: JsonSchema): boolean {
  return (
    isObject(properties) &&
    Object.entries(value).every(([name, item]) => {
      if (!Object.hasOwn(properties, name)) return false;
      const property = fields(properties[name]);
      const allowed = 'const' in property ? [property.const] : property.enum;
      return item === null || !allowed || list(allowed).includes(item);
    })
  );
}
