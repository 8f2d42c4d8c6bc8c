import { Heddle, type Run } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, Responder } from './app';

// Pass "deny" to refuse the rollback, and the responder pages someone instead.
async function main() {
  const model = sampleModel([{ json: { cause: 'Release 42 broke priceOf.', badRelease: true } }]);
  const app = await Heddle.create(AppModule, { model });
  const approve = process.argv[2] !== 'deny';

  const run = await app.agent(Responder).start('checkout');
  let outcome = await follow(run);
  while (outcome.status === 'waiting') {
    const [{ id, question }] = outcome.pending;
    console.log(`  ${question} ${approve ? 'Yes' : 'No'}.`);
    await run.answer(id, approve);
    outcome = await follow(run);
  }
  await app.close();
  if (outcome.status === 'failed') throw outcome.error;
  if (outcome.status === 'finished') console.log(outcome.output);
}

/** Prints what the run does until it ends or needs a person. */
async function follow(run: Run<string>) {
  for await (const event of run.events()) {
    if (event.type === 'planCreationCompleted')
      console.log(`Plan for "${event.plan.goal}": ${event.plan.actions.join(', ')}`);
    if (event.type === 'stepExecutionCompleted') console.log(`  did ${event.action}`);
    if (event.type === 'actionSetAside') console.log(`  ${event.action} ${event.why}`);
  }
  return run.outcome();
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
