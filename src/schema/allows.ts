import type { JsonSchema } from './schema';
import { isObject, own, type Fields, type Path } from './values';

type JsonType = 'null' | 'string' | 'object' | 'array';

/**
 * Whether `root` could accept a null or a string at `path`, where `containers` are the objects and arrays on the way.
 * It errs towards yes, which leaves the value as it was sent.
 */
export function allows(root: JsonSchema, type: 'null' | 'string', path: Path, containers: readonly object[]): boolean {
  // Answers are kept by depth, which ends cycles of references and keeps nested unions from multiplying the work.
  const answers: Map<Fields, boolean>[] = [];

  function visit(schema: unknown, depth: number): boolean {
    if (!isObject(schema)) return schema !== false;
    const known = (answers[depth] ??= new Map());
    if (!known.has(schema)) known.set(schema, true).set(schema, decide(schema, depth));
    return known.get(schema) === true;
  }

  function decide(schema: Fields, depth: number): boolean {
    const atEnd = depth === path.length;
    if (atEnd ? !admits(schema, type) : !visit(childOf(schema, depth), depth + 1)) return false;
    if (!visit(resolveRef(root, schema.$ref), depth)) return false;
    if (!listOf(schema.allOf).every((part) => visit(part, depth))) return false;
    return [schema.anyOf, schema.oneOf].every((union) => {
      const branches = listOf(union).filter((branch) => atEnd || fits(root, branch, containers[depth]));
      return branches.length === 0 || branches.some((branch) => visit(branch, depth));
    });
  }

  function childOf(schema: Fields, depth: number): unknown {
    const step = path[depth];
    if (typeof step === 'number') {
      if (Array.isArray(schema.items)) return schema.items[step] ?? schema.additionalItems;
      return listOf(schema.prefixItems)[step] ?? schema.items;
    }
    const declared = isObject(schema.properties) ? own(schema.properties, step) : undefined;
    if (declared !== undefined || schema.patternProperties) return declared;
    // A null in a map is an entry that the model meant, not an optional field that it skipped.
    return type === 'null' && depth === path.length - 1 ? true : schema.additionalProperties;
  }

  return visit(root, 0);
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

function admits(schema: Fields, type: JsonType): boolean {
  if (schema.type !== undefined && schema.type !== type && !listOf(schema.type).includes(type)) return false;
  if ('const' in schema && typeOf(schema.const) !== type) return false;
  return !Array.isArray(schema.enum) || schema.enum.some((option) => typeOf(option) === type);
}

/** Whether a branch of a union can be the one meant, going by its type, required fields and discriminator. */
function fits(root: JsonSchema, branch: unknown, container: object): boolean {
  const schema = isObject(branch) ? (resolveRef(root, branch.$ref) ?? branch) : branch;
  if (!isObject(schema)) return schema !== false;
  if (!isObject(container)) return admits(schema, 'array');
  if (!admits(schema, 'object')) return false;
  if (!listOf(schema.required).every((key) => Object.hasOwn(container, String(key)))) return false;
  return Object.entries(isObject(schema.properties) ? schema.properties : {}).every(([key, property]) => {
    const sent = own(container, key);
    if (!isObject(property) || typeof sent !== 'string') return true;
    if (typeof property.const === 'string') return property.const === sent;
    return !Array.isArray(property.enum) || property.enum.includes(sent);
  });
}

/** The target of a JSON pointer within the schema. Nothing outside it is ever looked up. */
function resolveRef(root: JsonSchema, ref: unknown): unknown {
  if (typeof ref !== 'string' || (ref !== '#' && !ref.startsWith('#/'))) return undefined;
  let target: unknown = root;
  for (const key of pointerKeys(ref)) {
    target = typeof target === 'object' && target !== null ? own(target as Fields, key) : undefined;
  }
  return target;
}

export function pointerKeys(pointer: string): string[] {
  const keys = pointer.split('/').slice(1);
  return keys.map((key) => decodeURIComponent(key).replaceAll('~1', '/').replaceAll('~0', '~'));
}
