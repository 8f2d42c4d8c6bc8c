import { invalidOption } from '../errors/invalid-option';
import type { Model } from '../llm/model';
import type { Usage } from '../llm/usage';

/** For a million tokens, in any one currency. */
export interface Price {
  readonly input: number;
  readonly output: number;
  /** For input read from the provider's prompt cache. That of `input` by default. */
  readonly cachedInput?: number;
  /** For input written to it. By default 1.25 times `input`, as Anthropic charges. */
  readonly cacheWrite?: number;
}

/** By model id, without the provider. */
export type Prices = Readonly<Record<string, Price>>;

export function checkPrices(prices: Prices): void {
  for (const [id, price] of Object.entries(prices)) {
    const rates = [price?.input, price?.output, price?.cachedInput ?? 0, price?.cacheWrite ?? 0];
    if (rates.every((rate) => Number.isFinite(rate) && rate >= 0)) continue;
    throw invalidOption(`budget: the price of "${id}" needs "input" and "output", and no rate below 0.`);
  }
}

/** The ids of the models that may answer in this one's name. */
export function answeringIds(model: Model): string[] {
  return model.members?.flatMap(answeringIds) ?? [model.id];
}

export function costOf(usage: Usage, price: Price): number {
  const { input, output, cachedInput = input, cacheWrite = 1.25 * input } = price;
  const { inputTokens, outputTokens, cachedTokens, cacheWriteTokens } = usage;
  const fresh = Math.max(0, inputTokens - cachedTokens - cacheWriteTokens);
  return (fresh * input + cachedTokens * cachedInput + cacheWriteTokens * cacheWrite + outputTokens * output) / 1e6;
}
