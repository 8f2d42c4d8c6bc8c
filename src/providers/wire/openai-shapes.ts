import type { MediaPart } from '../../llm/message';
import type { ToolSpec } from '../../llm/model';
import type { Profile } from '../profile';
import { memoize } from './json';
import type { Plan } from './plan';
import { geminiSchema, portableSchema } from './schemas';
import { openaiStrict } from './strict-schema';

// What Chat Completions and Responses spell alike.

const forGemini = memoize(geminiSchema);

export function functionOf({ name, description, parameters, verbatim }: ToolSpec, { schemas }: Profile) {
  const strict = schemas === 'openai' && !verbatim ? openaiStrict(parameters) : null;
  return {
    name,
    description: description || undefined,
    parameters: strict ?? (schemas === 'gemini' ? forGemini(parameters) : portableSchema(parameters)),
    strict: strict !== null,
  };
}

export function formatOf({ name, schema }: NonNullable<Plan['output']>, { schemas }: Profile) {
  if (schemas === 'gemini') return { name, schema: forGemini(schema) };
  if (schemas === 'plain') return { name, schema };
  const strict = openaiStrict(schema);
  return { name, schema: strict ?? portableSchema(schema), strict: strict !== null };
}

export function urlOf({ data, mediaType, url = '' }: MediaPart): string {
  return data ? `data:${mediaType};base64,${data}` : url;
}
