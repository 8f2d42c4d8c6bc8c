import type { JsonSchema } from '../../schema/schema';
import { isObject } from '../../schema/values';
import { type Fields, fields, list, text } from './json';

const MAPS = ['properties', '$defs', 'definitions'];
const CHILDREN = ['items', 'additionalProperties', 'anyOf', 'oneOf', 'allOf', 'prefixItems'];

export function mapValues(object: Fields, change: (value: unknown, key: string) => unknown): Fields {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

export function without(object: Fields, keys: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/** A copy in which `change` has been applied to every subschema, innermost first. */
export function rewrite(schema: JsonSchema, change: (node: JsonSchema) => JsonSchema): JsonSchema {
  const child = (value: unknown): unknown => (isObject(value) ? rewrite(value, change) : value);
  return change(
    mapValues(schema, (value, key) => {
      if (MAPS.includes(key)) return mapValues(fields(value), child);
      if (!CHILDREN.includes(key)) return value;
      return Array.isArray(value) ? value.map(child) : child(value);
    }),
  );
}

export function hasType(node: JsonSchema, type: string): boolean {
  return node.type === type || list(node.type).includes(type);
}

/** What a `$ref` into the root's definitions points to. */
export function resolveRef(root: JsonSchema, ref: unknown): JsonSchema | undefined {
  if (ref === '#') return root;
  const [, group, name] = /^#\/(\$defs|definitions)\/([^/]+)$/.exec(text(ref)) ?? [];
  const definitions = fields(root[group]);
  return Object.hasOwn(definitions, name) ? fields(definitions[name]) : undefined;
}

/** Keywords that the provider refuses are told to the model in words. The reply is still validated against them. */
export function demote(node: JsonSchema, keywords: readonly string[]): JsonSchema {
  const present = keywords.filter((keyword) => keyword in node);
  if (present.length === 0) return node;
  const rules = present.map((keyword) => `${keyword}: ${JSON.stringify(node[keyword])}`).join(', ');
  return { ...without(node, present), description: `${text(node.description)} (${rules})`.trim() };
}

/** Changes only what providers refuse in parameters: a root that is no plain object, an array without items. */
export function portableSchema(schema: JsonSchema): JsonSchema {
  const branches = [schema.anyOf, schema.oneOf, schema.allOf].flatMap(list).map(fields);
  const inherited = branches.flatMap((branch) =>
    Object.entries(fields((resolveRef(schema, branch.$ref) ?? branch).properties)),
  );
  const properties = new Map<string, unknown>();
  // Where branches disagree about a property, the description carries what each of them says.
  for (const [name, property] of inherited) properties.set(name, properties.has(name) ? {} : property);
  const root = {
    ...demote(schema, ['anyOf', 'oneOf', 'allOf', 'not', 'enum']),
    type: 'object',
    properties: { ...Object.fromEntries(properties), ...fields(schema.properties) },
  };
  return rewrite(root, (node) => (hasType(node, 'array') && !node.items ? { ...node, items: {} } : node));
}

export function geminiSchema(schema: JsonSchema): JsonSchema {
  return rewrite(portableSchema(schema), (node) => {
    const plain = demote(without(node, ['$schema', 'const', 'discriminator', 'examples']), [
      'exclusiveMinimum',
      'exclusiveMaximum',
    ]);
    if (!('const' in node)) return plain;
    return typeof node.const === 'string'
      ? { type: 'string', ...plain, enum: [node.const] }
      : demote({ ...plain, const: node.const }, ['const']);
  });
}
