import { Heddle } from 'heddle';
import { postgresStore } from 'heddle/postgres';
import { benchModel, BenchModule, CONCURRENCY, MODEL_MS } from './bench-app';

async function main({ connectionString, schema }: { connectionString: string; schema: string }) {
  const store = postgresStore({ connectionString, schema, concurrency: CONCURRENCY });
  const app = await Heddle.create(BenchModule, { model: benchModel(MODEL_MS), store });
  process.once('disconnect', () => void app.close());
  process.send!('ready');
}

void main(JSON.parse(process.argv[2]));
