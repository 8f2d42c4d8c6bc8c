import { postgresCache, postgresDocuments, postgresStore } from 'heddle/postgres';
import { storageContract } from '../features/storage-contract';
import { newSchema } from '../support/postgres';
import { usePostgres } from '../support/postgres-jest';

const postgres = usePostgres();

// The server needs pgvector.
describe('on Postgres', () => {
  const database =
    (schema = newSchema()) =>
    () =>
      postgresStore({ connectionString: postgres.url, schema });
  storageContract({ database, documents: postgresDocuments, cache: postgresCache, durable: true });
});
