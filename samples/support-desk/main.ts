import { createInterface } from 'node:readline/promises';
import { Heddle, type Pending, type Run } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, Support } from './app';

async function main() {
  const model = sampleModel(({ lastText }) => {
    if (lastText.includes('cracked')) return { toolCalls: [{ name: 'find', args: { id: '7' } }] };
    if (lastText.includes('Ukulele')) return { toolCalls: [{ name: 'refund', args: { orderId: '7', cents: 4900 } }] };
    return lastText.startsWith('Refunded')
      ? 'Sorry about the ukulele. I have refunded $49.00.'
      : 'Sorry, I cannot refund it.';
  });
  const app = await Heddle.create(AppModule, { model });

  const question = process.argv[2] ?? 'Order 7 arrived cracked. Can I have my money back?';
  console.log(`Customer: ${question}`);
  const run = await app.agent(Support).start(question);

  let outcome = await follow(run);
  while (outcome.status === 'waiting') {
    const [call] = outcome.pending;
    await run.answer(call.id, { approved: await confirm(call) });
    outcome = await follow(run);
  }
  await app.close();
  if (outcome.status === 'failed') throw outcome.error;
}

/** Prints what the run does until it ends or needs a person. */
async function follow(run: Run<string>) {
  for await (const event of run.events()) {
    if (event.type === 'toolCallStarting') console.log(`  -> ${event.toolName} ${JSON.stringify(event.toolArgs)}`);
    if (event.type === 'toolCallCompleted') console.log(`  <- ${event.result}`);
    if (event.type === 'textDelta') process.stdout.write(event.text);
    if (event.type === 'llmCallCompleted' && event.reply.text) console.log();
  }
  return run.outcome();
}

async function confirm({ toolName, toolArgs }: Pending): Promise<boolean> {
  const question = `  ?  Approve ${toolName} ${JSON.stringify(toolArgs)}? [y/N] `;
  if (!process.stdin.isTTY) {
    console.log(`${question}y (no terminal, so the sample approves)`);
    return true;
  }
  const terminal = createInterface(process.stdin, process.stdout);
  const answer = await terminal.question(question);
  terminal.close();
  return /^y/i.test(answer);
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
