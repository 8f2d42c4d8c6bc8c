import { DocumentStore, type DocumentStoreOptions } from '../../features/retrieval/document-store';
import type { Store } from '../../journal/store';
import { documentsFormat } from '../sql/documents-format';
import { loadPeer } from '../sql/load-peer';
import { migrate } from '../sql/migrate';
import { databaseOf, preparedOnce } from '../sql/shared-tables';
import { type Found, SqlIndex, type Vectors } from '../sql/sql-index';
import { query } from '../sql/work';
import type { SqliteConnection } from './driver';
import type { SqliteDatabase } from './sqlite-database';

/** sqlite-vec sets aside room for this many vectors at a time in each namespace, and most users have few memories. */
const BLOCK = 16;

const extended = new WeakSet<SqliteConnection>();

/** Keeps documents in the file of the app's store, with their vectors in sqlite-vec. */
export function sqliteDocuments(store: Store, options: DocumentStoreOptions): DocumentStore {
  const database = databaseOf<SqliteDatabase>(store, 'sqlite', 'sqliteDocuments');
  return new DocumentStore(options, (collection) => new SqlIndex(database, sqliteVectors(database), collection));
}

// The driver binds every number as a float, and sqlite-vec insists on integers.
function sqliteVectors(database: SqliteDatabase): Vectors {
  let extension = '';
  const setUp = preparedOnce(async () => {
    extension = await loadPeer('sqliteDocuments', 'sqlite-vec', async () =>
      (await import('sqlite-vec')).getLoadablePath(),
    );
    await migrate(database, documentsFormat('integer PRIMARY KEY', [], []));
  });
  return {
    async prepare() {
      await setUp();
      database.use((connection) => {
        if (!extended.has(connection)) connection.loadExtension(extension);
        extended.add(connection);
      });
    },
    listOf: (parameter) => `SELECT value FROM json_each(${parameter})`,
    create: (collection, dimensions) =>
      query(
        `CREATE VIRTUAL TABLE vectors_${collection}
         USING vec0(scope text partition key, embedding float[${dimensions}], chunk_size=${BLOCK})`,
      ),
    *insert(collection, scope, rows) {
      const insertChunk = 'INSERT INTO chunks (scope, document, content) VALUES ($1, $2, $3)';
      const insertVector = `INSERT INTO vectors_${collection} (rowid, scope, embedding)
                            VALUES (last_insert_rowid(), $1, $2)`;
      for (const { document, content, vector } of rows) {
        yield* query(insertChunk, scope, document, content);
        yield* query(insertVector, scope, bytesOf(vector));
      }
    },
    *release(collection, { sql, params }) {
      for (const { number } of yield* query<{ number: number }>(`SELECT number FROM chunks WHERE ${sql}`, ...params)) {
        yield* query(`DELETE FROM vectors_${collection} WHERE rowid = CAST($1 AS integer)`, number);
      }
    },
    // The vectors have length 1, so the straight distance, which is the cheapest to take, gives their cosine.
    nearest: (collection, { sql, params, whole }, vector, limit) =>
      query<Found>(
        `WITH nearest AS MATERIALIZED (
           SELECT rowid, distance FROM vectors_${collection}
           WHERE scope = $1 AND embedding MATCH $${params.length + 1} AND k = CAST($${params.length + 2} AS integer)
           ${whole ? '' : `AND rowid IN (SELECT number FROM chunks WHERE ${sql})`}
         )
         SELECT content, 1 - distance * distance / 2 AS score
         FROM nearest JOIN chunks ON number = nearest.rowid ORDER BY distance, number`,
        ...params,
        bytesOf(vector),
        limit,
      ),
  };
}

function bytesOf({ buffer, byteOffset, byteLength }: Float32Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}
