import { invalidOption } from '../errors/invalid-option';
import type { Moderation, Moderator } from '../llm/moderator';
import { isObject } from '../schema/values';
import type { ConnectionOptions } from './options';
import { parseModelName } from './resolve-model';
import { service } from './service';
import { count, type Fields, fields, list } from './wire/json';

const MODERATING = ['openai', 'mistral', 'openaiCompatible'];

/** A moderator for a `'provider/id'` name, such as 'openai/omni-moderation-latest'. */
export function moderationModel(name: string, options: ConnectionOptions = {}): Moderator {
  const { provider } = parseModelName(name);
  if (!MODERATING.includes(provider)) {
    const message = `${provider} has no moderation endpoint. Choose one of: ${MODERATING.join(', ')}.`;
    throw invalidOption(message);
  }
  const post = service(name, options);
  return { moderate: (input, { signal } = {}) => post('/moderations', { input }, signal, moderationOf) };
}

/** A reply without a verdict is an error, never a pass. */
function moderationOf(reply: Fields): Moderation | undefined {
  const result = fields(list(reply.results)[0]);
  if (typeof result.flagged !== 'boolean' && !isObject(result.categories)) return undefined;
  const categories = Object.entries(fields(result.categories)).flatMap(([category, hit]) =>
    hit === true ? [category] : [],
  );
  const scores = Object.entries(fields(result.category_scores)).map(([category, score]) => [category, count(score)]);
  return { flagged: result.flagged === true || categories.length > 0, categories, scores: Object.fromEntries(scores) };
}
