import { IsString } from 'class-validator';
import { Agent, Edge, FINISH, LLMDescription, Module, Node, nodes, onText, onToolCalls, Subgraph } from 'heddle';
import { Handbook, Policies, Reader, Writer } from './handbook';

export class Plan {
  @LLMDescription('What to do, in order') @IsString({ each: true }) steps!: string[];
}

/** Searches on a history of its own, so that only its findings reach the later stages. */
@Subgraph({
  tools: [Policies],
  history: 'fresh',
  systemPrompt: 'Find the facts that a request depends on, and list them.',
})
export class Research {
  @Node({ start: true })
  @Edge('search', onToolCalls())
  ask = nodes.requestLLM({ toolChoice: 'required' });

  @Node()
  @Edge('read')
  search = nodes.executeTools({ parallel: true });

  @Node()
  @Edge('search', onToolCalls())
  @Edge(FINISH, onText())
  read = nodes.sendToolResults();
}

@Agent({ systemPrompt: 'You keep the customer handbook in line with company policy.' })
export class Editor {
  @Node({ start: true })
  @Edge('plan', { map: (facts, _ctx, request) => `${request}\n\nFacts:\n${facts}` })
  research = nodes.subgraph(Research);

  @Node()
  @Edge('execute', { map: (plan) => plan.steps.join('\n') })
  plan = nodes.task((brief) => `Plan this work:\n${brief}`, { tools: [], output: Plan });

  @Node()
  @Edge('verify')
  execute = nodes.task((steps) => `Do this, and say what you did:\n${steps}`, { tools: [Writer] });

  @Node()
  @Edge(FINISH, { when: (check) => check.passed, map: (check) => check.input, label: 'passed' })
  @Edge('execute', { map: (check) => check.feedback })
  verify = nodes.verify((report) => `Read the pages and check them against the facts. The report: ${report}`, {
    tools: [Reader],
  });
}

@Module({ providers: [Handbook, Policies, Reader, Writer, Research], agents: [Editor] })
export class AppModule {}
