import { DocumentStore, type DocumentStoreOptions } from '../../features/retrieval/document-store';
import type { Store } from '../../journal/store';
import { StoreError } from '../../journal/store-errors';
import type { SqlDatabase } from '../sql/database';
import { documentsFormat } from '../sql/documents-format';
import { insertRows } from '../sql/insert-rows';
import { migrate } from '../sql/migrate';
import { databaseOf, preparedOnce } from '../sql/shared-tables';
import { type Found, SqlIndex, type Vectors } from '../sql/sql-index';
import { query } from '../sql/work';

const FORMAT = documentsFormat(
  'bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY',
  // The extension belongs to the whole database, which other schemas may be migrating in too.
  [`SELECT pg_advisory_xact_lock(hashtext('heddle pgvector'))`, 'CREATE EXTENSION IF NOT EXISTS vector'],
  [
    'ALTER TABLE heddle.chunks ADD COLUMN embedding vector NOT NULL',
    // A search reads every vector in its scope, and is several times slower if they are stored out of line.
    'ALTER TABLE heddle.chunks ALTER COLUMN embedding SET STORAGE MAIN',
  ],
);

/** Keeps documents in the schema of the app's store, with their vectors in pgvector. */
export function postgresDocuments(store: Store, options: DocumentStoreOptions): DocumentStore {
  const database = databaseOf(store, 'postgres', 'postgresDocuments');
  return new DocumentStore(options, (collection) => new SqlIndex(database, postgresVectors(database), collection));
}

function postgresVectors(database: SqlDatabase): Vectors {
  return {
    prepare: preparedOnce(() => migrate(database, FORMAT).catch(explain)),
    listOf: (parameter) => `SELECT json_array_elements_text(${parameter}::json)`,
    lock: (scope) => query(`SELECT pg_advisory_xact_lock(hashtext('heddle documents'), hashtext($1))`, scope),
    insert(_collection, scope, rows) {
      const values = rows.map(({ document, content, vector }) => [scope, document, content, toBinary(vector)]);
      return insertRows('heddle.chunks (scope, document, content, embedding)', values);
    },
    // The vectors have length 1, so their inner product, which `<#>` negates, is their cosine.
    nearest: (_collection, { sql, params }, vector, limit) =>
      query<Found>(
        `SELECT content, -(embedding <#> $${params.length + 1}) AS score FROM heddle.chunks WHERE ${sql}
         ORDER BY score DESC, number LIMIT $${params.length + 2}`,
        ...params,
        toBinary(vector),
        limit,
      ),
  };
}

/** pgvector's wire format, which pg sends as it is: the size, two spare bytes, and big-endian floats. */
function toBinary(vector: Float32Array): Buffer {
  const bytes = Buffer.alloc(4 + 4 * vector.length);
  bytes.writeUInt16BE(vector.length);
  vector.forEach((value, index) => bytes.writeFloatBE(value, 4 + 4 * index));
  return bytes;
}

function explain(cause: Error): never {
  if (!/"vector"|vector\.control/.test(cause.message)) throw cause;
  const fix = 'Install pgvector on the server, and have an administrator run CREATE EXTENSION vector.';
  throw new StoreError(`postgresDocuments needs the pgvector extension. ${fix} ${cause.message}`, { cause });
}
