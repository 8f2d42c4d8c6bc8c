import { Heddle } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, Librarian } from './app';

async function main() {
  const model = sampleModel([
    { toolCalls: [{ name: 'search', args: { query: 'return yarn' } }] },
    'Yes, within 30 days, if it is unopened and was not dyed to order. [returns]',
  ]);
  const app = await Heddle.create(AppModule, { model });
  for await (const event of app.agent(Librarian).stream('Can I return yarn?')) {
    if (event.type === 'toolCallCompleted') console.log('Found:', event.result);
    if (event.type === 'textDelta') process.stdout.write(event.text);
  }
  console.log();
  await app.close();
}

void main();
