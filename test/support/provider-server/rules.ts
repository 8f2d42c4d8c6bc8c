// What the real APIs refuse, written from their documents and error reports and not from the adapters.

export class Refusal extends Error {}

export function demand(condition, message: string) {
  if (!condition) throw new Refusal(message);
}

export function onlyKeys(object, allowed: string) {
  for (const key of Object.keys(object)) demand(allowed.split(' ').includes(key), `Unknown parameter: '${key}'.`);
}

export const NAME = /^[A-Za-z0-9_-]{1,64}$/;

export function subschemas(node) {
  if (typeof node !== 'object' || node === null) return [];
  const children = [
    ...Object.values(node.properties ?? {}),
    ...Object.values(node.$defs ?? {}),
    ...(node.anyOf ?? []),
    ...(node.oneOf ?? []),
    node.items,
  ];
  return [node, ...children.flatMap(subschemas)];
}

export function checkParameters(schema) {
  demand(schema?.type === 'object', "Invalid schema: it must have type 'object'.");
  for (const key of ['anyOf', 'oneOf', 'allOf', 'not'])
    demand(!schema[key], `Invalid schema: ${key} at the top level.`);
  for (const node of subschemas(schema))
    demand(node.type !== 'array' || node.items, 'Invalid schema: array without items.');
}

export function checkStrict(schema, vendor: 'openai' | 'anthropic') {
  checkParameters(schema);
  const banned =
    'oneOf allOf not if patternProperties propertyNames prefixItems uniqueItems contains minProperties'.split(' ');
  if (vendor === 'anthropic') banned.push('minimum', 'maximum', 'minLength', 'maxLength', 'maxItems', 'multipleOf');
  for (const node of subschemas(schema)) {
    for (const key of banned) demand(!(key in node), `Invalid schema: '${key}' is not permitted.`);
    demand(node.type || node.anyOf || node.$ref, "Invalid schema: it must have a 'type' key.");
    demand(!node.$ref || Object.keys(node).length === 1, 'Invalid schema: $ref cannot have keywords.');
    demand(
      vendor === 'openai' || (node.$ref !== '#' && !(node.anyOf && node.type)),
      'Invalid schema: unsupported shape.',
    );
    if (![node.type].flat().includes('object')) continue;
    demand(node.additionalProperties === false, "Invalid schema: 'additionalProperties' must be false.");
    const optional = Object.keys(node.properties).filter((key) => !node.required?.includes(key));
    demand(vendor === 'anthropic' || optional.length === 0, `Invalid schema: 'required' lacks ${optional}.`);
  }
}

export function checkArguments(text) {
  let value;
  try {
    value = JSON.parse(text);
  } catch {
    // Reported below.
  }
  demand(typeof value === 'object' && value !== null && !Array.isArray(value), 'arguments must be a JSON object.');
}

export function checkSampling(body, effort) {
  const reasons = /^(o\d|gpt-5(-|$)|gpt-5\.[5-9]|gpt-6)/.test(body.model) || (effort && effort !== 'none');
  demand(
    !reasons || (body.temperature === undefined && body.top_p === undefined),
    "Unsupported parameter: 'temperature'.",
  );
  demand(!effort || !body.model.startsWith('gpt-4'), "Unsupported parameter: 'reasoning.effort'.");
  demand(effort !== 'none' || !/astra|^o\d|^gpt-5(-|$)/.test(body.model), "Unsupported value: 'none'.");
}
