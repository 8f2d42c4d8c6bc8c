import type { JsonSchema } from './types';

export function wantsText(schema: JsonSchema | undefined): boolean {
  return !schema || [schema.type].flat().includes('string');
}

/** What was typed: as it is where a string is wanted, and otherwise read as JSON. */
export function typedValue(text: string, schema: JsonSchema | undefined): unknown {
  if (wantsText(schema)) return text;
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`JSON is wanted here. ${(cause as Error).message}`, { cause });
  }
}
