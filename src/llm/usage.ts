/** Token counts. `cachedTokens` and `cacheWriteTokens` are part of the input; `reasoningTokens` is part of the output. */
export interface Usage {
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly cachedTokens: number;
  readonly cacheWriteTokens: number;
  readonly reasoningTokens: number;
}

export const NO_USAGE: Usage = {
  inputTokens: 0,
  outputTokens: 0,
  cachedTokens: 0,
  cacheWriteTokens: 0,
  reasoningTokens: 0,
};

export function addUsage(total: Usage, more: Partial<Usage> | undefined): Usage {
  if (!more) return total;
  return {
    inputTokens: total.inputTokens + (more.inputTokens ?? 0),
    outputTokens: total.outputTokens + (more.outputTokens ?? 0),
    cachedTokens: total.cachedTokens + (more.cachedTokens ?? 0),
    cacheWriteTokens: total.cacheWriteTokens + (more.cacheWriteTokens ?? 0),
    reasoningTokens: total.reasoningTokens + (more.reasoningTokens ?? 0),
  };
}
