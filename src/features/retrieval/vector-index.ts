import { HeddleError } from '../../errors/heddle-error';
import type { Condition, Metadata } from './filter';

/** Vectors can be compared only with those of the same space. */
export interface Space {
  readonly embedder: string;
  readonly dimensions: number;
}

/** A piece of a document that a search found. */
export interface Match {
  /** The document's id. */
  readonly id: string;
  /** The piece's place in the document, from 0. */
  readonly chunk: number;
  readonly text: string;
  readonly metadata: Metadata;
  /** Cosine similarity, from -1 to 1. */
  readonly score: number;
}

export interface EmbeddedDocument {
  readonly id: string;
  readonly metadata: Metadata;
  /** The vectors have length 1. */
  readonly chunks: readonly { readonly text: string; readonly vector: Float32Array }[];
}

export interface VectorQuery {
  readonly namespace: string;
  readonly vector: Float32Array;
  readonly conditions: readonly Condition[];
  readonly limit: number;
}

/** What a `DocumentStore` needs of a database. The first `put` sets the space, and later calls `checkSpace`. */
export interface VectorIndex {
  /** Replaces the documents with these ids, all or none. */
  put(space: Space, namespace: string, documents: readonly EmbeddedDocument[]): Promise<void>;
  /** The nearest chunks among those that meet the conditions, best first. */
  search(space: Space, query: VectorQuery): Promise<Match[]>;
  /** Without ids, all of the namespace. */
  remove(namespace: string, ids?: readonly string[]): Promise<void>;
}

export function checkSpace(collection: string, held: Space, given: Space): void {
  if (held.embedder === given.embedder && held.dimensions === given.dimensions) return;
  const describe = ({ embedder, dimensions }: Space): string => `${embedder} (${dimensions} dimensions)`;
  const message =
    `The collection "${collection}" holds vectors of ${describe(held)}, which cannot be compared with those of ` +
    `${describe(given)}. Go back to that embedder, or add the documents again under a new "collection".`;
  throw new HeddleError('EMBEDDING_MISMATCH', message, { fatal: true });
}
