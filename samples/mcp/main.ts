import { Heddle } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, Librarian } from './app';

async function main() {
  const model = sampleModel([
    { toolCalls: [{ name: 'search', args: { word: 'weaving' } }] },
    { toolCalls: [{ name: 'borrow', args: { id: 'b1' } }] },
    'I borrowed "The Art of Weaving" for you. It is due in three weeks.',
  ]);
  await using app = await Heddle.create(AppModule, { model });

  const run = await app.agent(Librarian).start(process.argv[2] ?? 'Borrow me a book on weaving.');
  for (;;) {
    for await (const event of run.events()) {
      if (event.type === 'toolCallStarting') console.log(`  -> ${event.toolName} ${JSON.stringify(event.toolArgs)}`);
      if (event.type === 'toolCallCompleted') console.log(`  <- ${event.result}`);
    }
    const outcome = await run.outcome();
    if (outcome.status === 'failed') throw outcome.error;
    if (outcome.status === 'finished') console.log(outcome.output);
    if (outcome.status !== 'waiting') return;

    const [call] = outcome.pending;
    console.log(`  ?  ${call.toolName} needs approval, which this sample gives`);
    await run.answer(call.id, { approved: true });
  }
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
