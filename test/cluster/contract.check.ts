import { postgresStore } from 'heddle/postgres';
import { storeContract } from 'heddle/testing';
import { newSchema } from '../support/postgres';
import { usePostgres } from '../support/postgres-jest';

const postgres = usePostgres();

describe('the Postgres store', () => {
  const setup = () => {
    const schema = newSchema();
    return () => postgresStore({ connectionString: postgres.url, schema });
  };
  for (const { name, run } of storeContract(setup)) test(name, run);
});
