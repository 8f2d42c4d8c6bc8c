import { runInThisContext } from 'node:vm';
import { startPostgres, type TestPostgres } from './postgres';

// pg-boss is an ES module, which Node can require and jest's loader cannot.
const mockRequire = runInThisContext('process').getBuiltinModule('node:module').createRequire(__filename);
jest.mock('pg-boss', () => mockRequire('pg-boss'));

/** A Postgres for the tests of one file, filled in before the first of them. */
export function usePostgres(): TestPostgres {
  const postgres = {} as TestPostgres;
  beforeAll(async () => void Object.assign(postgres, await startPostgres()));
  afterAll(() => postgres.stop?.());
  return postgres;
}
