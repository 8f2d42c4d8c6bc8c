import type { Format } from './migrate';

/**
 * - `collections`: the embedder that each collection's vectors come from.
 * - `scope`: a collection and a namespace in one key.
 * - `chunks.content`: a match without its score, as JSON.
 * - `document_fields`: one row for each value in a document's metadata, with `amount` set for a number.
 */
export function documentsFormat(serial: string, before: readonly string[], after: readonly string[]): Format {
  const first = [
    ...before,
    `CREATE TABLE heddle.collections (
      number ${serial},
      name text NOT NULL UNIQUE,
      space text NOT NULL
    )`,
    `CREATE TABLE heddle.chunks (
      number ${serial},
      scope text NOT NULL,
      document text NOT NULL,
      content text NOT NULL
    )`,
    'CREATE INDEX chunks_document ON heddle.chunks (scope, document)',
    `CREATE TABLE heddle.document_fields (
      scope text NOT NULL,
      document text NOT NULL,
      name text NOT NULL,
      value text NOT NULL,
      amount double precision
    )`,
    'CREATE INDEX fields_document ON heddle.document_fields (scope, document)',
    'CREATE INDEX fields_value ON heddle.document_fields (scope, name, value)',
    'CREATE INDEX fields_amount ON heddle.document_fields (scope, name, amount) WHERE amount IS NOT NULL',
    ...after,
  ];
  return { part: 'documents', migrations: [first] };
}
