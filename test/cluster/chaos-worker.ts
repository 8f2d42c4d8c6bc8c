import { Heddle } from 'heddle';
import { postgresStore } from 'heddle/postgres';
import { Ledger } from '../stores/shop';
import { chaos, chaosModel } from './chaos-agents';

async function main({ connectionString, folder }: { connectionString: string; folder: string }) {
  process.once('disconnect', () => process.exit(1));
  const store = postgresStore({ connectionString, concurrency: 8 });
  await Heddle.create(chaos(new Ledger(folder)), { model: chaosModel(), store });
  process.send!('ready');
}

void main(JSON.parse(process.argv[2]));
