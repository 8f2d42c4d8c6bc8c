import { createHash } from 'node:crypto';
import type { Embedder } from '../llm/embedder';

export interface MockEmbedder extends Embedder {
  /** Every text that it was asked to embed. */
  readonly texts: string[];
}

/** An embedder for tests, to which texts are alike as far as they share words. */
export function mockEmbedder({
  id = 'mock',
  dimensions = 512,
}: { id?: string; dimensions?: number } = {}): MockEmbedder {
  const texts: string[] = [];
  const words = new Intl.Segmenter('en', { granularity: 'word' });
  const embedOne = (text: string): number[] => {
    texts.push(text);
    const vector = new Array<number>(dimensions).fill(0);
    const found = [...words.segment(text.toLowerCase())].filter(({ isWordLike }) => isWordLike);
    for (const word of new Set(found.length > 0 ? found.map(({ segment }) => segment) : [text])) {
      vector[createHash('sha256').update(word).digest().readUInt32LE() % dimensions]++;
    }
    return vector;
  };
  return { id, texts, embed: async (given) => given.map(embedOne) };
}
