import { Heddle } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, Assistant } from './app';

async function main() {
  const model = sampleModel(['A heddle is the part of a loom that lifts the warp threads.']);
  const app = await Heddle.create(AppModule, { model });
  console.log(await app.agent(Assistant).run('What is a heddle?'));
  await app.close();
}

void main();
