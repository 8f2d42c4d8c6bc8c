import { dryRun } from '../../app/planner/dry-run';
import { graphBehind, isGraphStrategy } from '../../strategies/graph/run-graph';
import { GoapStrategy } from '../../strategies/planner/goap/goap-strategy';
import { planToMermaid } from '../../strategies/planner/plan-to-mermaid';
import { type Command, EXIT, UsageError } from '../command';
import { loadApp } from '../load/load-app';
import { agentsOf, chooseAgent, withAssembledApp } from '../load/use-app';
import { print, printJson } from '../terminal/output';
import { typedValue } from '../terminal/typed-value';

export const graph: Command = {
  usage: ['APP [INPUT]'],
  summary: "Print Mermaid for an agent's graph, or for a GOAP agent's plan for INPUT",
  flags: ['agent', 'json'],
  arity: [1, 2],

  async run([file, input], flags) {
    const drawing = await withAssembledApp(await loadApp(file, flags), async (app) => {
      const drawable = agentsOf(app).filter(
        ({ strategy }) => isGraphStrategy(strategy) || strategy instanceof GoapStrategy,
      );
      if (drawable.length === 0) throw new UsageError('The app has no agent with @Node or @Action members to draw.');
      const agent = chooseAgent(app, flags.agent, drawable);
      if (agent.strategy instanceof GoapStrategy) {
        const plan = await dryRun(app, agent.id, typedValue(input ?? '', agent.input?.json) as string);
        return { agent: agent.id, plan, mermaid: planToMermaid(plan) };
      }
      if (input !== undefined) throw new UsageError('Only a plan depends on INPUT. Choose an agent with --agent.');
      const strategy = graphBehind(agent);
      return { agent: agent.id, graph: strategy.describe(), mermaid: strategy.mermaid() };
    });
    if (flags.json) printJson(drawing);
    else print(drawing.mermaid);
    return EXIT.ok;
  },
};
