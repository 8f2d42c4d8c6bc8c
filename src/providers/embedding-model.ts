import { invalidOption } from '../errors/invalid-option';
import type { Embedder } from '../llm/embedder';
import { ModelError } from '../llm/model-error';
import type { ConnectionOptions } from './options';
import { parseModelName } from './resolve-model';
import { service } from './service';
import { count, type Fields, fields, list } from './wire/json';

export interface EmbeddingOptions extends ConnectionOptions {
  /** The length of the vectors, for models that can shorten them. */
  readonly dimensions?: number;
  /** The most texts in one request: 100 by default, and 10 on DashScope. */
  readonly batchSize?: number;
}

// OpenAI takes 300,000 tokens in a request, and a character is rarely more than one.
const BATCH_CHARACTERS = 250_000;

/** An embedder for a `'provider/id'` name, such as 'openai/text-embedding-3-small'. */
export function embeddingModel(name: string, options: EmbeddingOptions = {}): Embedder {
  const { provider, id } = parseModelName(name);
  const { dimensions, batchSize = provider === 'dashScope' ? 10 : 100 } = options;
  const mistake =
    provider === 'anthropic' || provider === 'deepseek'
      ? `${provider} has no embedding models. Choose another provider.`
      : !Number.isInteger(batchSize) || batchSize < 1
        ? `${name} has batchSize ${batchSize}. Use a whole number from 1.`
        : undefined;
  if (mistake) throw invalidOption(mistake);
  const post = service(name, options);
  const size = { [provider === 'mistral' ? 'output_dimension' : 'dimensions']: dimensions };

  return {
    id: dimensions ? `${provider}/${id}@${dimensions}` : `${provider}/${id}`,
    async embed(texts, { signal } = {}) {
      const empty = texts.indexOf('');
      if (empty >= 0)
        throw new ModelError('badRequest', `${name} cannot embed text ${empty}, which is empty. Leave it out.`);
      const vectors: number[][][] = [];
      for (const input of batches(texts, batchSize)) {
        vectors.push(await post('/embeddings', { input, ...size }, signal, (reply) => vectorsOf(reply, input.length)));
      }
      return vectors.flat();
    },
  };
}

function* batches(texts: readonly string[], size: number): Generator<string[]> {
  let batch: string[] = [];
  let characters = 0;
  for (const text of texts) {
    if (batch.length === size || (batch.length > 0 && characters + text.length > BATCH_CHARACTERS)) {
      yield batch;
      batch = [];
      characters = 0;
    }
    batch.push(text);
    characters += text.length;
  }
  if (batch.length > 0) yield batch;
}

function vectorsOf(reply: Fields, expected: number): number[][] | undefined {
  const items = list(reply.data)
    .map(fields)
    .sort((a, b) => count(a.index) - count(b.index));
  const vectors = items.map((item) => list(item.embedding));
  const isVector = (vector: readonly unknown[]): vector is number[] => {
    return vector.length > 0 && vector.length === vectors[0].length && vector.every(Number.isFinite);
  };
  return vectors.length === expected && vectors.every(isVector) ? vectors : undefined;
}
