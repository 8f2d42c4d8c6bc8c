import type { AgentOptions } from '../decorators/agent';
import type { AutoCompression } from '../runtime/compression/types';
import type { Assembly } from './assembly';

/** An agent's `compression` option, checked and with its model resolved. */
export function compressionOf(
  { compression }: AgentOptions,
  where: string,
  assembly: Assembly,
): AutoCompression | false | undefined {
  if (compression === undefined || compression === false) return compression;
  const example = 'as in compression: { strategy: compression.window(40) }';
  if (typeof compression !== 'object' || compression === null) {
    assembly.report(where, '"compression" is neither false nor an object.', `Give its settings by name, ${example}.`);
    return undefined;
  }
  const { strategy, threshold, model } = compression;
  if (strategy !== undefined && typeof strategy !== 'function') {
    assembly.report(where, '"compression.strategy" is not a strategy.', `Call the function that makes it, ${example}.`);
  }
  if (threshold !== undefined && !(threshold > 0 && threshold <= 1)) {
    const fix = 'Give a share of the context length above 0 and up to 1, such as 0.8.';
    assembly.report(where, `"compression.threshold" is ${threshold}.`, fix);
  }
  return { strategy, threshold, model: assembly.model(model, where) };
}
