import { HeddleError } from '../../errors/heddle-error';
import { invalidOption } from '../../errors/invalid-option';
import type { Embedder } from '../../llm/embedder';
import { sha256 } from '../cache/request-digest';
import { checkPositive } from '../options';
import { type ChunkOptions, chunkText } from './chunk-text';
import { checkMetadata, conditionsOf, invalidValue, type Metadata, type Where } from './filter';
import type { Match, Space, VectorIndex } from './vector-index';

export interface DocumentStoreOptions {
  readonly embedder: Embedder;
  /** Tells apart the document stores in one database: `documents` by default. */
  readonly collection?: string;
  /** Options for `chunkText`, or a function of your own. */
  readonly chunk?: ChunkOptions | ((text: string) => readonly string[]);
}

export interface NewDocument {
  /** A digest of the text and the metadata by default, so that adding a document twice keeps it once. */
  readonly id?: string;
  readonly text: string;
  readonly metadata?: Metadata;
}

export interface InNamespace {
  /** Keeps documents apart, as those of tenants. Left out, it is a namespace like any other. */
  readonly namespace?: string;
}

export interface SearchOptions extends InNamespace {
  /** 5 by default, and up to 1,000. */
  readonly limit?: number;
  readonly where?: Where;
  readonly minScore?: number;
  readonly signal?: AbortSignal;
}

const MAX_LIMIT = 1000;

/** Documents that can be searched by meaning. It is a class so that it can be injected. */
export class DocumentStore {
  readonly #embedder: Embedder;
  readonly #index: VectorIndex;
  readonly #chunk: (text: string) => readonly string[];

  constructor(options: DocumentStoreOptions, openIndex: (collection: string) => VectorIndex) {
    const { embedder, collection = 'documents', chunk } = options ?? {};
    if (typeof embedder?.embed !== 'function')
      throw invalidOption('DocumentStore: "embedder" takes an embeddingModel().');
    if (typeof collection !== 'string') throw invalidOption('DocumentStore: "collection" takes a string.');
    this.#embedder = embedder;
    this.#chunk = typeof chunk === 'function' ? chunk : (text) => chunkText(text, chunk);
    this.#index = openIndex(collection);
  }

  /** Chunks, embeds and keeps documents, all or none. Each replaces the one with its id. Returns their ids. */
  async add(
    documents: readonly NewDocument[],
    options: InNamespace & { signal?: AbortSignal } = {},
  ): Promise<string[]> {
    const namespace = namespaceOf(options);
    if (!Array.isArray(documents)) throw invalidValue('add takes an array of { id, text, metadata }.');
    const given = documents.map(checkDocument);
    const latest = [...new Map(given.map((document) => [document.id, document])).values()];
    const pieces = latest.map(({ text }) => this.#chunk(text).filter((piece) => piece.trim() !== ''));
    const vectors = await this.#embed(pieces.flat(), options.signal);

    let next = 0;
    const embedded = latest.map(({ id, metadata }, index) => {
      return { id, metadata, chunks: pieces[index].map((text) => ({ text, vector: vectors[next++] })) };
    });
    if (vectors.length > 0) await this.#index.put(this.#spaceOf(vectors[0]), namespace, embedded);
    else
      await this.#index.remove(
        namespace,
        latest.map(({ id }) => id),
      );
    return given.map(({ id }) => id);
  }

  /** The chunks most like the query, best first, among those of the namespace that match `where`. */
  async search(query: string, options: SearchOptions = {}): Promise<Match[]> {
    const { limit = 5, where = {}, minScore = -Infinity, signal } = options;
    if (typeof query !== 'string') throw invalidValue('search takes the text to look for.');
    checkPositive('search', { limit }, 'whole');
    if (limit > MAX_LIMIT) throw invalidOption(`search: "limit" is ${limit}. The most is ${MAX_LIMIT}.`);
    const wanted = { namespace: namespaceOf(options), conditions: conditionsOf(where), limit };
    if (query.trim() === '') return [];
    const [vector] = await this.#embed([query], signal);
    const matches = await this.#index.search(this.#spaceOf(vector), { ...wanted, vector });
    return matches.filter(({ score }) => score >= minScore);
  }

  async delete(ids: readonly string[], options: InNamespace = {}): Promise<void> {
    if (!Array.isArray(ids) || !ids.every((id) => typeof id === 'string'))
      throw invalidValue('delete takes an array of ids.');
    await this.#index.remove(namespaceOf(options), ids);
  }

  /** Deletes every document of one namespace. */
  async clear(options: InNamespace = {}): Promise<void> {
    await this.#index.remove(namespaceOf(options));
  }

  #spaceOf(vector: Float32Array): Space {
    return { embedder: this.#embedder.id, dimensions: vector.length };
  }

  async #embed(texts: readonly string[], signal: AbortSignal | undefined): Promise<Float32Array[]> {
    if (texts.length === 0) return [];
    const refuse = (what: string): never => {
      throw new HeddleError('BAD_EMBEDDING', `The embedder ${this.#embedder.id} gave ${what}. Nothing was changed.`);
    };
    const vectors = await this.#embedder.embed(texts, { signal });
    if (vectors?.length !== texts.length) refuse(`${vectors?.length} vectors for ${texts.length} texts`);
    return vectors.map((vector) => {
      if (vector.length !== vectors[0].length) refuse('vectors of different sizes');
      return toUnit(vector) ?? refuse('a vector that is all zeros or holds something other than numbers');
    });
  }
}

function checkDocument(document: NewDocument, index: number): Required<NewDocument> {
  const { id, text, metadata = {} } = document ?? {};
  if (typeof text !== 'string' || (id !== undefined && typeof id !== 'string')) {
    throw invalidValue(`Document ${index} needs a string as its "text", and as its "id" if it has one.`);
  }
  checkMetadata(id ?? String(index), metadata);
  const json = JSON.stringify(metadata);
  return { id: id ?? sha256(json + text), text, metadata: JSON.parse(json) as Metadata };
}

/** One that is named but missing, such as the user of an anonymous run, must not fall back to the shared one. */
function namespaceOf(options: InNamespace): string {
  const { namespace } = options;
  if (!('namespace' in options)) return '';
  if (typeof namespace === 'string' && namespace !== '') return namespace;
  throw invalidValue(`"namespace" is ${JSON.stringify(namespace)}. Give a string that is not empty, or leave it out.`);
}

function toUnit(vector: readonly number[]): Float32Array | undefined {
  let squares = 0;
  for (let index = 0; index < vector.length; index++) squares += vector[index] * vector[index];
  if (!(squares > 0 && squares < Infinity)) return undefined;
  const length = Math.sqrt(squares);
  const unit = new Float32Array(vector.length);
  for (let index = 0; index < vector.length; index++) unit[index] = vector[index] / length;
  return unit;
}
