import type { JsonSchema } from './schema';

/** An object schema whose one field is `inner`, for the places that take only an object. References still resolve. */
export function underField(field: string, inner: JsonSchema): JsonSchema {
  const text = JSON.stringify(inner);
  // A schema that refers to its own root needs a name once it is no longer the root.
  const recursive = text.includes('"$ref":"#"');
  const {
    $defs,
    $schema: _,
    ...body
  } = JSON.parse(text.replaceAll('"$ref":"#"', '"$ref":"#/$defs/Root"')) as JsonSchema;
  const definitions = recursive ? { ...($defs as object), Root: body } : $defs;
  return {
    type: 'object',
    properties: { [field]: body },
    required: [field],
    additionalProperties: false,
    ...(definitions ? { $defs: definitions } : {}),
  };
}
