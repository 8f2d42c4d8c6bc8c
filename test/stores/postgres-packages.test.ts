import { Clock } from 'heddle';
import { postgresStore } from 'heddle/postgres';

jest.mock('pg', () => {
  throw new Error("Cannot find module 'pg'");
});

test('without its packages, the Postgres store says what to install', async () => {
  const store = postgresStore({ connectionString: 'postgres://127.0.0.1:1/unused' });
  await expect(store.open(new Clock())).rejects.toThrow(/Cannot find module 'pg'.*npm install pg pg-boss@12/);
});
