import { Heddle } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, Editor } from './app';
import { script } from './script';

async function main() {
  const app = await Heddle.create(AppModule, { model: sampleModel(script) });
  for await (const event of app.agent(Editor).stream('Add a page on refunds.')) {
    if (event.type === 'nodeExecutionCompleted')
      console.log(`${[...event.path, event.node].join('/')} -> ${event.edge.to}`);
    if (event.type === 'agentCompleted') console.log(`\n${event.output}`);
  }
  await app.close();
}

void main();
