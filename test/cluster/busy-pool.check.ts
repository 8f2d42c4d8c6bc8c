import { Agent, tool } from 'heddle';
import { postgresStore } from 'heddle/postgres';
import { mockModel } from 'heddle/testing';
import { Pool } from 'pg';
import { until } from '../stores/processes';
import { boot, calling } from '../support/boot';
import { newSchema } from '../support/postgres';
import { usePostgres } from '../support/postgres-jest';

const postgres = usePostgres();

test('a worker whose pool is all in use still shows that it is alive', async () => {
  const schema = newSchema();
  const pool = new Pool({ connectionString: postgres.url, max: 1 });
  const lastBeat = async () =>
    String((await postgres.query(`SELECT heartbeat_on::text FROM ${schema}_jobs.job`))[0].heartbeat_on);
  const hog = async () => {
    const client = await pool.connect();
    try {
      const before = await lastBeat();
      await until(async () => (await lastBeat()) !== before);
      return 'Alive';
    } finally {
      client.release();
    }
  };
  @Agent({ tools: [tool({ name: 'hog', execute: hog })] })
  class Reporter {}

  const model = mockModel(({ lastText }) => (lastText === 'Go' ? calling('hog') : lastText));
  const app = await boot({ agents: [Reporter] }, { model, store: postgresStore({ pool, schema }) });
  const output = await app.agent(Reporter).run('Go');
  await app.close();
  await pool.end();
  expect(output).toBe('Alive');
});
