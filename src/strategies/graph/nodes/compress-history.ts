import type { Compression, CompressOptions } from '../../../runtime/compression/types';
import { GraphNode } from '../graph-node';

/** Shortens the conversation as `ctx.history.compress` does, and hands its input on. */
export function compressHistory<T = string>(strategy?: Compression, options: CompressOptions = {}): GraphNode<T, T> {
  return new GraphNode((site) => {
    // A strategy need not ask a model, so only the default one, or a model that is named, is checked.
    if (!strategy || options.model) site.requests({ model: options.model });
    return {
      kind: 'compressHistory',
      async run(input, { ctx }) {
        await ctx.history.compress(strategy, options);
        return input;
      },
    };
  });
}
