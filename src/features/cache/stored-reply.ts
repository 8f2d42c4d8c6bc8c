import type { Part } from '../../llm/message';
import type { ModelResponse } from '../../llm/model';
import { isObject } from '../../schema/values';

const PART_CHECKS: Readonly<Record<string, (part: Record<string, unknown>) => boolean>> = {
  text: ({ text }) => typeof text === 'string',
  reasoning: ({ text }) => typeof text === 'string',
  toolCall: ({ id, name, args }) => typeof id === 'string' && typeof name === 'string' && isObject(args),
  image: () => true,
  audio: () => true,
  document: () => true,
};

/** Whether JSON that was read back is fit to go into a conversation. */
export function isResponse(value: unknown): value is ModelResponse {
  if (!isObject(value)) return false;
  const { parts, alternatives = [], usage = {} } = value;
  const counted = isObject(usage) && Object.values(usage).every(Number.isFinite);
  return counted && isParts(parts) && Array.isArray(alternatives) && alternatives.every(isParts);
}

function isParts(value: unknown): value is Part[] {
  const isPart = (part: unknown): boolean =>
    isObject(part) && Object.hasOwn(PART_CHECKS, String(part.type)) && PART_CHECKS[String(part.type)](part);
  return Array.isArray(value) && value.every(isPart);
}
