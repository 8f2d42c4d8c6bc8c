import type { JsonSchema } from '../schema';
import type { Fields } from '../values';
import { reachablePlans, type Field, type Plan, type Shape, type Variant } from './shape';

/** Inline schemas work with every provider, but a class used this often moves to `$defs` to bound the size. */
const MAX_INLINED = 8;

const SCALARS = {
  string: { type: 'string' },
  number: { type: 'number' },
  integer: { type: 'integer' },
  boolean: { type: 'boolean' },
  date: { type: 'string', format: 'date-time' },
  record: { type: 'object', additionalProperties: true },
  any: {},
};

export function toJson(root: Shape): JsonSchema {
  const definitions = new Map<string, JsonSchema>();
  const names = new Map<Plan | Variant, string>();
  const uses = new Map<Plan, number>();

  function shapeJson(shape: Shape, itemKeywords?: JsonSchema): JsonSchema {
    switch (shape.kind) {
      case 'enum':
        return enumJson(shape.values);
      case 'array':
        return { type: 'array', items: { ...shapeJson(shape.items), ...itemKeywords } };
      case 'object':
        return inlineOrRefer(shape.plan, shape.plan, () => objectJson(shape.plan));
      case 'union':
        return { anyOf: shape.variants.map((variant) => variantJson(shape.property, variant)) };
      default:
        return { ...SCALARS[shape.kind] };
    }
  }

  function variantJson(property: string, variant: Variant): JsonSchema {
    return inlineOrRefer(variant, variant.plan, () => objectJson(variant.plan, { property, name: variant.name }));
  }

  function inlineOrRefer(key: Plan | Variant, plan: Plan, build: () => JsonSchema): JsonSchema {
    let name = names.get(key);
    if (name === undefined) {
      const count = (uses.get(plan) ?? 0) + 1;
      uses.set(plan, count);
      if (count <= MAX_INLINED && !reachablePlans(plan.fields.map(({ shape }) => shape)).has(plan)) return build();
      const stem = plan.type?.name.replace(/\W/g, '_') || 'Object';
      name = stem;
      for (let suffix = 2; definitions.has(name); suffix++) name = `${stem}${suffix}`;
      names.set(key, name);
      // The name is taken before building, which may meet another class of the same name.
      definitions.set(name, {}).set(name, build());
    }
    return { $ref: `#/$defs/${name}` };
  }

  function objectJson(plan: Plan, tag?: { property: string; name: string }): JsonSchema {
    const fields = plan.fields.filter(({ name, presence }) => presence !== 'computed' && name !== tag?.property);
    const properties = fields.map((field): [string, JsonSchema] => [field.name, fieldJson(field)]);
    const required = fields.filter(({ presence }) => presence === 'required' || presence === 'nullable');
    return {
      type: 'object',
      ...(plan.description ? { description: plan.description } : {}),
      properties: Object.fromEntries(tag ? [[tag.property, enumJson([tag.name])], ...properties] : properties),
      required: [...(tag ? [tag.property] : []), ...required.map(({ name }) => name)],
      additionalProperties: false,
    };
  }

  function fieldJson(field: Field): JsonSchema {
    const value = { ...shapeJson(field.shape, field.itemKeywords), ...field.keywords };
    const json: Fields = field.presence === 'nullable' ? { anyOf: [value, { type: 'null' }] } : value;
    if (field.description) json.description = field.description;
    if (field.default !== undefined) json.default = field.default;
    return json;
  }

  const json = root.kind === 'object' ? objectJson(root.plan) : shapeJson(root);
  return definitions.size === 0 ? json : { ...json, $defs: Object.fromEntries(definitions) };
}

function enumJson(options: readonly unknown[]): JsonSchema {
  const values = options.filter((value) => value !== undefined);
  const types = [...new Set(values.map((value) => (value === null ? 'null' : typeof value)))];
  return { type: types.length === 1 ? types[0] : types, enum: values };
}
