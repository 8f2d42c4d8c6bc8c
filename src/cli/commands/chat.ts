import { randomUUID } from 'node:crypto';
import { HeddleError } from '../../errors/heddle-error';
import type { Run } from '../../runtime/runs/run';
import { type Command, EXIT } from '../command';
import { loadApp } from '../load/load-app';
import { chooseAgent, withRunningApp } from '../load/use-app';
import { followRun } from '../terminal/follow-run';
import { interruption } from '../terminal/interruption';
import { note } from '../terminal/output';
import { Prompter } from '../terminal/prompter';
import { typedValue } from '../terminal/typed-value';

export const chat: Command = {
  usage: ['APP'],
  summary: 'Talk to an agent, a line at a time, in one session',
  flags: ['agent', 'model', 'store', 'session', 'user', 'json'],
  arity: [1, 1],

  async run([file], flags) {
    return withRunningApp(await loadApp(file, flags), async (app) => {
      const agent = chooseAgent(app, flags.agent);
      const { session: sessionId = randomUUID(), user, json } = flags;
      const signal = interruption();
      const prompter = new Prompter(signal);
      const follow = (run: Run): Promise<number> => followRun(run, { json, prompter, signal });
      const turn = async (line: string): Promise<number> => {
        const input = typedValue(line, agent.input?.json) as string;
        return follow(await app.agent(agent.id).start(input, { sessionId, user }));
      };
      if (process.stdin.isTTY) note(`Chatting with ${agent.id} in session ${sessionId}. Ctrl-D ends it.`, 'dim');

      const [waiting] = await app.listRuns({ sessionId, user, status: 'waiting', limit: 1 });
      let code = waiting ? await follow(await app.findRun(waiting.id)) : EXIT.ok;
      let failed = code === EXIT.failed;
      while (code !== EXIT.waiting) {
        const line = await prompter.ask('> ', 'bold');
        if (line === undefined) break;
        if (line.trim()) code = await turn(line).catch(refused);
        failed ||= code === EXIT.failed;
      }
      if (signal.aborted) return EXIT.interrupted;
      return failed ? EXIT.failed : code;
    });
  },
};

/** A mistyped input costs one turn, not the conversation. */
function refused(error: unknown): number {
  if (!(error instanceof HeddleError) || !['USAGE', 'INVALID_VALUE'].includes(error.code)) throw error;
  note(error.message, 'red');
  return EXIT.failed;
}
