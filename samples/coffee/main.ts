import { dryRun, Heddle, type HeddleApp, planToMermaid } from 'heddle';
import { AppModule, Barista, Kettle } from './app';

async function main() {
  const app = await Heddle.create(AppModule);
  console.log(`A dry run:\n${planToMermaid(await dryRun(app, Barista, 'flat white'))}`);

  console.log('\nA good morning:');
  await order(app, 'flat white');

  console.log('\nA bad morning:');
  app.get(Kettle).broken = true;
  await order(app, 'espresso');
  await app.close();
}

async function order(app: HeddleApp, drink: string) {
  for await (const event of app.agent(Barista).stream(drink)) {
    if (event.type === 'planCreationCompleted')
      console.log(`  plan: ${event.plan.actions.join(', ')} (cost ${event.plan.cost})`);
    if (event.type === 'stepExecutionCompleted') console.log(`  did ${event.action}`);
    if (event.type === 'actionSetAside') console.log(`  ${event.action} ${event.why}`);
    if (event.type === 'agentCompleted') console.log(`  ${event.output}`);
  }
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
