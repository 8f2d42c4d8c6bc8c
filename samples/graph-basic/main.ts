import { Heddle } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, GraphBasic } from './app';

async function main() {
  const model = sampleModel([
    { toolCalls: [{ name: 'likeDog', args: { name: 'Bob' } }] },
    { text: 'And now Ada.', toolCalls: [{ name: 'likeDog', args: { name: 'Ada' } }] },
    'Bob gets "Hound Dog", and Ada "The Love Cats".',
  ]);
  const app = await Heddle.create(AppModule, { model });
  console.log(`${app.mermaid(GraphBasic)}\n`);
  console.log(await app.agent(GraphBasic).run('Pick a song each for Bob and Ada.'));
  await app.close();
}

void main();
