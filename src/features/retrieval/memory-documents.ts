import { DocumentStore, type DocumentStoreOptions } from './document-store';
import { satisfies } from './filter';
import type { EmbeddedDocument, Match, Space, VectorIndex, VectorQuery } from './vector-index';
import { checkSpace } from './vector-index';

/** Keeps documents in this process. */
export function memoryDocuments(options: DocumentStoreOptions): DocumentStore {
  return new DocumentStore(options, (collection) => new MemoryIndex(collection));
}

class MemoryIndex implements VectorIndex {
  private readonly namespaces = new Map<string, Map<string, EmbeddedDocument>>();
  private space?: Space;

  constructor(private readonly collection: string) {}

  async put(space: Space, namespace: string, documents: readonly EmbeddedDocument[]): Promise<void> {
    checkSpace(this.collection, (this.space ??= space), space);
    if (!this.namespaces.has(namespace)) this.namespaces.set(namespace, new Map());
    for (const document of documents) this.namespaces.get(namespace)!.set(document.id, document);
  }

  async search(space: Space, { namespace, vector, conditions, limit }: VectorQuery): Promise<Match[]> {
    checkSpace(this.collection, this.space ?? space, space);
    const best: Match[] = [];
    let threshold = -Infinity;
    const trim = (): void => {
      best.sort((a, b) => b.score - a.score).splice(limit);
      if (best.length === limit) threshold = best[limit - 1].score;
    };
    for (const { id, metadata, chunks } of this.namespaces.get(namespace)?.values() ?? []) {
      if (!conditions.every((condition) => satisfies(metadata, condition))) continue;
      for (let chunk = 0; chunk < chunks.length; chunk++) {
        const score = dot(vector, chunks[chunk].vector);
        if (score > threshold) best.push({ id, chunk, text: chunks[chunk].text, metadata, score });
        if (best.length >= 2 * limit) trim();
      }
    }
    trim();
    return best.map((match) => ({
      ...match,
      metadata: JSON.parse(JSON.stringify(match.metadata)) as Match['metadata'],
    }));
  }

  async remove(namespace: string, ids?: readonly string[]): Promise<void> {
    const documents = this.namespaces.get(namespace);
    for (const id of ids ?? []) documents?.delete(id);
    if (!ids || documents?.size === 0) this.namespaces.delete(namespace);
  }
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}
