import assert from 'node:assert/strict';
import { join } from 'node:path';
import { type Embedder, memoryDocuments } from 'heddle';
import { sqliteDocuments, sqliteStore } from 'heddle/sqlite';
import { createApp, type Params, range } from './setup';

const DIMENSIONS = 384;
const BATCH = 1000;

/** Each text is a number, which seeds a pseudo-random vector. */
function vectorOf(text: string): number[] {
  let seed = Math.imul(Number(text) + 1, 0x9e3779b1);
  return range(DIMENSIONS).map(() => {
    seed ^= seed << 13;
    seed ^= seed >>> 17;
    seed ^= seed << 5;
    return seed / 2 ** 31;
  });
}

const embedder: Embedder = { id: 'bench', embed: async (texts) => texts.map(vectorOf) };

export async function search({ size, folder, sqlite }: Params & { sqlite?: boolean }) {
  const store = sqlite ? sqliteStore(join(folder, 'heddle.db')) : undefined;
  const documents = store ? sqliteDocuments(store, { embedder }) : memoryDocuments({ embedder });
  const app = await createApp({}, { store });
  for (let first = 0; first < size; first += BATCH) {
    await documents.add(range(BATCH).map((index) => ({ text: String(first + index) })));
  }
  let searches = 0;
  return {
    async run() {
      const query = String((searches++ * 7919) % size);
      assert.equal((await documents.search(query))[0].text, query);
    },
    close: () => app.close(),
  };
}
