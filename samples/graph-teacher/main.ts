import { Heddle } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, GraphTeacher } from './app';

async function main() {
  const model = sampleModel([
    { toolCalls: [{ name: 'likeDog', args: { name: 'Bob' } }] },
    'Bob likes dogs, so start him on "Hound Dog".',
  ]);
  const app = await Heddle.create(AppModule, { model });
  console.log(await app.agent(GraphTeacher).run('Does Bob like dogs? Pick a song for him.'));
  await app.close();
}

void main();
