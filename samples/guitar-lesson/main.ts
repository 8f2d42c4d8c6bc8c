import { Heddle } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, GuitarTeacher } from './app';

async function main() {
  const model = sampleModel([
    {
      json: {
        goal: 'A first lesson',
        steps: ['Choose a warm-up', 'Look up one easy chord', 'Pick a strumming pattern'],
      },
    },
    'Pluck each open string four times.',
    { toolCalls: [{ name: 'frets', args: { chord: 'Em' } }] },
    'Em is 022000, and needs two fingers.',
    'Four slow downstrokes to a bar.',
    'Warm up on the open strings, hold Em (022000), and strum four slow downstrokes to a bar.',
  ]);
  const app = await Heddle.create(AppModule, { model });

  for await (const event of app.agent(GuitarTeacher).stream(process.argv[2] ?? 'Give me my first guitar lesson.')) {
    if (event.type === 'planCreationCompleted') console.log(`Goal: ${event.plan.goal}`);
    if (event.type === 'stepExecutionStarting') console.log(`Step: ${event.action}`);
    if (event.type === 'toolCallCompleted')
      console.log(`  ${event.toolName} ${JSON.stringify(event.toolArgs)}: ${event.result}`);
    if (event.type === 'textDelta') process.stdout.write(event.text);
  }
  console.log();
  await app.close();
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
