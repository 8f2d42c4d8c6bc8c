import fc from 'fast-check';
import { chunkText, memoryCache, memoryDocuments, memoryStore } from 'heddle';
import { sqliteCache, sqliteDocuments, sqliteStore } from 'heddle/sqlite';
import { mockEmbedder } from 'heddle/testing';
import { tempFile } from '../stores/temp-file';
import { storageContract } from './storage-contract';

describe('in memory', () => {
  storageContract({
    database: () => memoryStore,
    documents: (_store, options) => memoryDocuments(options),
    cache: () => memoryCache(),
    durable: false,
  });
});

describe('on SQLite', () => {
  const database =
    (path = tempFile()) =>
    () =>
      sqliteStore(path);
  storageContract({ database, documents: sqliteDocuments, cache: sqliteCache, durable: true });

  test('another kind of store is refused', () => {
    expect(() => sqliteCache(memoryStore())).toThrow('sqliteCache takes the sqliteStore()');
  });
});

describe('bad input', () => {
  const documents = memoryDocuments({ embedder: mockEmbedder() });

  test.each([
    [() => documents.search('a', { namespace: undefined }), '"namespace" is undefined'],
    [() => documents.search('a', { where: { tenant: undefined } }), 'The filter on "tenant"'],
    [() => documents.search('a', { where: { year: { above: 1 } as never } }), 'The filter on "year"'],
    [() => documents.search('a', { limit: 1001 }), 'The most is 1000'],
    [
      () => documents.add([{ id: 'a', text: 'a', metadata: { at: new Date() as never } }]),
      'field "at" of document "a"',
    ],
    [() => documents.add(['text' as never]), 'Document 0 needs a string'],
    [() => documents.delete(undefined), 'an array of ids'],
  ])('is named: %#', (call, message) => expect(call()).rejects.toThrow(message));

  test.each([[[[1]]], [[[1], [1, 2]]], [[[1], [0]]], [[[1], [NaN]]]])(
    'the vectors %j for two texts are refused',
    async (vectors) => {
      const store = memoryDocuments({ embedder: { id: 'broken', embed: async () => vectors } });
      await expect(store.add([{ text: 'a' }, { text: 'b' }])).rejects.toMatchObject({ code: 'BAD_EMBEDDING' });
    },
  );
});

describe('chunkText', () => {
  test('it prefers paragraphs, then sentences, and overlaps by whole words', () => {
    expect(chunkText('One two three.\n\nFour. Five six.', { size: 24, overlap: 0 })).toEqual([
      'One two three.',
      'Four. Five six.',
    ]);
    expect(chunkText('One two three. Four five six', { size: 24, overlap: 8 })).toEqual([
      'One two three.',
      'three. Four five six',
    ]);
  });

  test('chunks keep to their size, split no character and lose nothing', () => {
    const text = fc.string({
      unit: fc.constantFrom('a', 'bc', ' ', '\n', '. ', '。', '😀'),
      maxLength: 300,
      size: 'max',
    });
    const property = fc.property(text, fc.integer({ min: 2, max: 40 }), (given, size) => {
      const plain = chunkText(given, { size, overlap: 0 });
      const overlapping = chunkText(given, { size, overlap: Math.floor(size / 3) });
      expect(plain.join('').replace(/\s/g, '')).toBe(given.replace(/\s/g, ''));
      expect([...plain, ...overlapping].filter((chunk) => chunk.length > size || /\p{Cs}/u.test(chunk))).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
