import type { Usage } from './data/types';

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 3_600_000 ? `${(ms / 60_000).toFixed(1)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

export function tokenCount(usage: Usage | undefined): string {
  const total = usage ? usage.inputTokens + usage.outputTokens : 0;
  return total === 0 ? '' : `${total.toLocaleString('en')} tok`;
}

export function tokenDetail({ inputTokens, outputTokens, cachedTokens, reasoningTokens }: Usage): string {
  const parts = { in: inputTokens, out: outputTokens, cached: cachedTokens, reasoning: reasoningTokens };
  const counted = Object.entries(parts).filter(([, count]) => count > 0);
  return counted.map(([name, count]) => `${count.toLocaleString('en')} ${name}`).join(' · ');
}

export function timeOf(epochMs: number): string {
  return new Date(epochMs).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
}

/** A string as it is, and anything else as JSON. */
export function asText(value: unknown): string {
  if (typeof value === 'string') return value;
  // Characters that reorder text could make a person approve something other than what they read.
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16)}`;
  return (JSON.stringify(value, null, 2) ?? '').replace(/[\u202a-\u202e\u2066-\u2069]/g, escape);
}
