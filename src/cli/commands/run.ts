import { text } from 'node:stream/consumers';
import type { HeddleApp } from '../../app/heddle-app';
import { HeddleError } from '../../errors/heddle-error';
import { type Command, EXIT, type Flags, UsageError } from '../command';
import { loadApp } from '../load/load-app';
import { chooseAgent, withRunningApp } from '../load/use-app';
import { followRun } from '../terminal/follow-run';
import { interruption } from '../terminal/interruption';
import { note } from '../terminal/output';
import { Prompter } from '../terminal/prompter';
import { shellWord } from '../terminal/text';
import { typedValue } from '../terminal/typed-value';

export const run: Command = {
  usage: ['APP INPUT', 'APP < FILE'],
  summary: 'Run an agent once, showing its tool calls and asking for approvals',
  flags: ['agent', 'model', 'store', 'session', 'user', 'json'],
  arity: [1, 2],

  async run([file, given], flags) {
    const input = given ?? (process.stdin.isTTY ? '' : (await text(process.stdin)).replace(/\r?\n$/, ''));
    if (given === undefined && !input) throw new UsageError('Give the input as an argument or on standard input.');

    return withRunningApp(await loadApp(file, flags), async (app) => {
      const agent = chooseAgent(app, flags.agent);
      const { session: sessionId, user, json } = flags;
      await checkSessionIsFree(app, sessionId);
      const signal = interruption();
      const started = await app
        .agent(agent.id)
        .start(typedValue(input, agent.input?.json) as string, { sessionId, user });
      const prompter = process.stdin.isTTY && !json ? new Prompter(signal) : undefined;
      const code = await followRun(started, { json, prompter, signal });
      if (code === EXIT.waiting) note(howToGoOn(app, file, started.id, flags), 'dim');
      return code;
    });
  },
};

/** A run would queue behind the one that waits, and the command would seem to hang. */
async function checkSessionIsFree(app: HeddleApp, sessionId: string | undefined): Promise<void> {
  const [waiting] = sessionId === undefined ? [] : await app.listRuns({ sessionId, status: 'waiting', limit: 1 });
  if (!waiting) return;
  const fix = 'Answer or cancel it with "heddle runs" first.';
  throw new HeddleError('SESSION_WAITING', `Run ${waiting.id} of this session is waiting for a person. ${fix}`);
}

function howToGoOn(app: HeddleApp, file: string, runId: string, { store, model }: Flags): string {
  if (!app.runner.store.durable) return 'It ends with this process. Pass --store FILE to be able to answer later.';
  const flags = Object.entries({ store, model }).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
  return `Go on with: heddle runs ${[file, 'answer', runId, 'ANSWER', ...flags].map(shellWord).join(' ')}`;
}
