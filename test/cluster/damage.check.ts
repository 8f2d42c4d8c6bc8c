import { postgresStore } from 'heddle/postgres';
import { damagedRuns } from '../stores/damaged-runs';
import { newSchema } from '../support/postgres';
import { usePostgres } from '../support/postgres-jest';

const postgres = usePostgres();

describe('on Postgres', () => {
  damagedRuns(() => {
    const schema = newSchema();
    return {
      store: () => postgresStore({ connectionString: postgres.url, schema }),
      sql: (statement) => postgres.query(statement.replaceAll('heddle.', `${schema}.`)),
    };
  });
});
