import fc from 'fast-check';
import { Agent, type CacheStorage, type DocumentStore, longTermMemory, responseCache, type Store } from 'heddle';
import { mockEmbedder, mockModel } from 'heddle/testing';
import { setTimeout } from 'node:timers/promises';
import { boot } from '../support/boot';

export interface Backend {
  /** Returns a function that makes stores on one new database. */
  database(): () => Store | undefined;
  documents(store: Store, options): DocumentStore;
  cache(store: Store): CacheStorage;
  readonly durable: boolean;
}

@Agent()
class Assistant {}

const idsOf = (matches) => matches.map(({ id }) => id);

/** What documents, long-term memory and the cache do on every database. */
export function storageContract(backend: Backend) {
  async function open(options = {}, newStore = backend.database()) {
    const store = newStore();
    const app = await boot({}, { store, execute: false });
    return { app, store, documents: backend.documents(store, { embedder: mockEmbedder(), ...options }) };
  }

  test('a search gives the nearest chunks first, with their cosine and metadata', async () => {
    const { documents } = await open();
    expect(await documents.search('anything')).toEqual([]);
    await documents.add([
      { id: 'wool', text: 'wool comes from sheep', metadata: { year: 2020, tags: ['a'] } },
      { id: 'silk', text: 'silk comes from worms' },
      { id: 'tax', text: 'pay by April' },
    ]);
    expect(await documents.search('wool comes from sheep', { minScore: 0.1 })).toEqual([
      {
        id: 'wool',
        chunk: 0,
        text: 'wool comes from sheep',
        metadata: { year: 2020, tags: ['a'] },
        score: expect.closeTo(1, 4),
      },
      { id: 'silk', chunk: 0, text: 'silk comes from worms', metadata: {}, score: expect.closeTo(0.5, 4) },
    ]);
  });

  test('adding an id again replaces all its chunks and its metadata, and deleting removes them', async () => {
    const { documents } = await open({ chunk: (text) => text.split('|') });
    await documents.add([
      { id: 'a', text: 'one|two|three', metadata: { v: 1 } },
      { id: 'b', text: 'four' },
    ]);
    expect((await documents.search('three'))[0]).toMatchObject({ id: 'a', chunk: 2 });
    await Promise.all(['five', 'five'].map((text) => documents.add([{ id: 'a', text, metadata: { v: 2 } }])));
    expect((await documents.search('five')).map(({ text }) => text)).toEqual(['five', 'four']);
    expect(await documents.search('five', { where: { v: 1 } })).toEqual([]);
    await documents.delete(['a', 'never added']);
    expect(idsOf(await documents.search('five'))).toEqual(['b']);
    await documents.add([{ id: 'b', text: ' ' }]);
    expect(await documents.search('four')).toEqual([]);
  });

  test('a filter or a namespace finds its documents behind any number of nearer ones', async () => {
    const { documents } = await open({ embedder: mockEmbedder({ dimensions: 32 }) });
    await documents.add(
      Array.from({ length: 5000 }, (_, n) => ({ id: `near${n}`, text: 'loom', metadata: { rare: false } })),
    );
    await documents.add([{ id: 'far', text: 'tax', metadata: { rare: true } }]);
    await documents.add([{ id: 'far', text: 'rent' }], { namespace: 'ada' });
    expect(idsOf(await documents.search('loom', { where: { rare: true } }))).toEqual(['far']);
    expect(await documents.search('loom', { namespace: 'ada' })).toMatchObject([{ text: 'rent' }]);
    expect(await documents.search('loom', { limit: 1000 })).toHaveLength(1000);
    await documents.clear();
    expect(await documents.search('loom')).toEqual([]);
    expect(await documents.search('loom', { namespace: 'ada' })).toHaveLength(1);
  });

  test('filters agree with a plain reading of them', async () => {
    const { documents } = await open();
    const scalar = fc.constantFrom(
      1,
      2,
      2.5,
      -3,
      '1',
      'true',
      true,
      false,
      '',
      "'; --",
      '\0',
      '\ud800',
      'x'.repeat(5000),
    );
    const field = fc.constantFrom('a', 'b', '$.a', '__proto__', 'constructor');
    const bound = fc.constantFrom(-3, 1, 2, 2.5);
    const range = fc.dictionary(fc.constantFrom('gt', 'gte', 'lt', 'lte'), bound, { minKeys: 1 });
    const value = fc.oneof(scalar, fc.array(scalar, { maxLength: 3 }));
    const all = fc.sample(fc.dictionary(field, value), { seed: 1, numRuns: 80 });
    await documents.add(all.map((metadata, id) => ({ id: String(id), text: 'same', metadata })));
    const fits = (held, wanted) => {
      if (typeof wanted !== 'object' || Array.isArray(wanted)) return [wanted].flat().includes(held);
      return (
        typeof held === 'number' && !(held <= wanted.gt || held < wanted.gte || held >= wanted.lt || held > wanted.lte)
      );
    };
    const property = fc.asyncProperty(fc.dictionary(field, fc.oneof(value, range), { maxKeys: 2 }), async (where) => {
      const passes = (metadata) =>
        Object.entries(where).every(([name, wanted]) => [metadata[name]].flat().some((held) => fits(held, wanted)));
      const found = idsOf(await documents.search('same', { where, limit: 100 })).map(Number);
      expect(found.sort((a, b) => a - b)).toEqual(all.flatMap((metadata, id) => (passes(metadata) ? [id] : [])));
    });
    await fc.assert(property, { seed: 2, numRuns: 120 });
  });

  test('any text is kept as it is, and namespaces that look alike stay apart', async () => {
    const { documents } = await open();
    const names = [
      'a',
      'a\0',
      'A',
      "a' OR 1=1",
      '\ud800',
      '\ud801',
      'heddle.$1',
      '长'.repeat(3000),
      `${'长'.repeat(3000)}!`,
    ];
    for (const name of names) await documents.add([{ id: name, text: `<${name.slice(-9)}>` }], { namespace: name });
    for (const name of names) {
      expect(await documents.search('x', { namespace: name })).toMatchObject([
        { id: name, text: `<${name.slice(-9)}>` },
      ]);
    }
  });

  test('another embedding model or size is refused, and nothing is lost', async () => {
    const embedder = { ...mockEmbedder() };
    const { documents } = await open({ embedder });
    await documents.add([{ id: 'a', text: 'wool' }]);
    Object.assign(embedder, mockEmbedder({ id: 'other' }));
    await expect(documents.search('wool')).rejects.toThrow(/of mock \(512 dimensions\).* of other \(512 dimensions\)/);
    Object.assign(embedder, mockEmbedder({ dimensions: 8 }));
    await expect(documents.add([{ id: 'a', text: 'silk' }])).rejects.toMatchObject({ code: 'EMBEDDING_MISMATCH' });
    Object.assign(embedder, mockEmbedder());
    expect(await documents.search('wool')).toMatchObject([{ text: 'wool' }]);
  });

  test('collections of different sizes share a database', async () => {
    const { documents, store } = await open();
    const other = backend.documents(store, { embedder: mockEmbedder({ dimensions: 8 }), collection: 'other' });
    await Promise.all([documents.add([{ id: 'a', text: 'wool' }]), other.add([{ id: 'a', text: 'silk' }])]);
    expect(await other.search('wool')).toMatchObject([{ text: 'silk' }]);
    await other.clear();
    expect(await documents.search('wool')).toMatchObject([{ text: 'wool' }]);
  });

  test('a cache entry can be replaced, and expires', async () => {
    const cache = backend.cache((await open()).store);
    await cache.set('kept', 'old', 60_000);
    await cache.set('kept', 'new', Infinity);
    await cache.set('brief', 'x', 1);
    await setTimeout(5);
    expect(await Promise.all(['kept', 'brief', 'absent'].map((key) => cache.get(key)))).toEqual([
      'new',
      undefined,
      undefined,
    ]);
  });

  if (!backend.durable) return;

  test('a later app has the memories and the cached replies of an earlier one', async () => {
    const newStore = backend.database();
    const model = mockModel(['Noted.', { json: { remember: ['Ada weaves silk.'], forget: [] } }, 'Silk.']);
    const ask = async (input, user) => {
      const store = newStore();
      const documents = backend.documents(store, { embedder: mockEmbedder() });
      const features = [
        responseCache({ storage: backend.cache(store) }),
        longTermMemory({ documents, learn: input !== 'What?' }),
      ];
      const app = await boot({ agents: [Assistant] }, { model, store, features });
      return app
        .agent(Assistant)
        .run(input, { user })
        .finally(() => app.close());
    };
    await ask('I weave silk', 'ada');
    expect([await ask('What?', 'ada'), await ask('What?', 'ada')]).toEqual(['Silk.', 'Silk.']);
    expect(model.requests).toHaveLength(3);
    expect(JSON.stringify(model.requests[2].messages)).toContain('Ada weaves silk.');
  }, 30_000);

  test("deleting a session removes its cached replies, and no other's", async () => {
    const store = backend.database()();
    const model = mockModel(({ lastText }) => `About ${lastText}`);
    const features = [responseCache({ storage: backend.cache(store) })];
    const app = await boot({ agents: [Assistant] }, { model, store, features });
    for (const name of ['ada', 'bob']) await app.agent(Assistant).run(name, { sessionId: name });
    await app.deleteSession('ada');
    for (const name of ['ada', 'bob']) await app.agent(Assistant).run(name);
    expect(model.requests.map(({ lastText }) => lastText)).toEqual(['ada', 'bob', 'ada']);
  });

  test('two apps that start together write to one collection', async () => {
    const newStore = backend.database();
    const both = await Promise.all([open({}, newStore), open({}, newStore)]);
    await Promise.all(
      both.map(({ documents }, n) =>
        documents.add([
          { id: 'same', text: 'a' },
          { id: `${n}`, text: 'b' },
        ]),
      ),
    );
    expect(idsOf(await both[0].documents.search('a')).sort()).toEqual(['0', '1', 'same']);
    await both[0].app.close();
    await expect(both[0].documents.search('a')).rejects.toThrow('is not open');
  }, 30_000);
}
