import { StartupError } from '../../errors/startup-error';
import { type Command, EXIT } from '../command';
import { loadApp } from '../load/load-app';
import { withAssembledApp } from '../load/use-app';
import { note, print, printJson } from '../terminal/output';
import { count, table } from '../terminal/text';
import { type AppView, viewApp } from '../views/app-view';

export const check: Command = {
  usage: ['APP'],
  summary: 'Report every wiring mistake, with no key and no model call',
  flags: ['model', 'json'],
  arity: [1, 1],

  async run([file], flags) {
    try {
      const view = await withAssembledApp(await loadApp(file, flags), viewApp);
      if (flags.json) printJson({ ok: true, problems: [], ...view });
      else printSummary(view);
      return EXIT.ok;
    } catch (error) {
      if (!(error instanceof StartupError)) throw error;
      if (flags.json) printJson({ ok: false, problems: error.problems });
      else print(error.message);
      return EXIT.failed;
    }
  },
};

function printSummary({ name, agents, tools, modules }: AppView): void {
  const parts = [count(agents.length, 'agent'), count(tools.length, 'tool'), count(modules.length, 'module')];
  print(`Heddle found no problems in ${name}: ${parts.join(', ')}.`, 'green');
  const rows = agents.map((agent) => [`  ${agent.id}`, agent.kind, agent.model ?? 'no model', agent.tools.join(', ')]);
  if (rows.length > 0) print(`\n${table(rows)}`);
  if (agents.some(({ model }) => !model)) note('\nPass --model to check the agents against a model as well.', 'dim');
}
