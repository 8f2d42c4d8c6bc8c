import type { ModuleInfo } from '../../app/container/container';
import { nameOf } from '../../app/container/tokens';
import type { HeddleApp } from '../../app/heddle-app';
import { textOf } from '../../llm/message';
import type { AgentDefinition, RuntimeTool } from '../../runtime/agent-definition';
import type { JsonSchema } from '../../schema/schema';
import type { GraphInfo } from '../../strategies/graph/graph';
import { isGraphStrategy } from '../../strategies/graph/run-graph';
import { GoapStrategy } from '../../strategies/planner/goap/goap-strategy';
import { agentsOf, UNNAMED_MODEL } from '../load/use-app';
import { json } from '../terminal/text';

/** An app's parts as plain data. */
export interface AppView {
  readonly name: string;
  readonly agents: readonly AgentView[];
  readonly tools: readonly ToolView[];
  readonly modules: readonly ModuleView[];
}

export interface AgentView {
  readonly id: string;
  readonly kind: AgentDefinition['strategy']['kind'];
  readonly strategy: string;
  readonly description: string;
  readonly module?: string;
  readonly model?: string;
  /** Absent if it is computed for each run. */
  readonly prompt?: string;
  readonly tools: readonly string[];
  readonly input?: JsonSchema;
  readonly output?: JsonSchema;
  readonly graph?: GraphInfo;
  readonly actions?: readonly ActionView[];
  readonly goals?: readonly { readonly name: string; readonly condition: string; readonly value: string }[];
}

/** Facts are written out, and a function is `computed`. */
export type ActionView = Readonly<Record<'name' | 'precondition' | 'belief' | 'cost', string>>;

export interface ToolView {
  readonly name: string;
  readonly description: string;
  readonly parameters: JsonSchema;
  readonly where: string;
  /** Absent for a tool that is made at run time. */
  readonly module?: string;
  readonly agents: readonly string[];
  readonly traits: readonly string[];
}

export type ModuleView = { readonly name: string } & Readonly<
  Record<'imports' | 'providers' | 'agents' | 'tools' | 'exports', readonly string[]>
>;

export function viewApp(app: HeddleApp): AppView {
  const { container, tools } = app.assembly;
  const agents = agentsOf(app);
  const homes = new Map<unknown, string>();
  for (const provider of container.providers) {
    for (const tool of tools.methodsOf(provider)) homes.set(tool, provider.module.name);
    // An agent that serves as a tool gives its class's name as the tool's place.
    if (provider.isAgent)
      homes.set(provider.token, provider.module.name).set(provider.type?.name, provider.module.name);
  }
  const moduleView = (module: ModuleInfo): ModuleView => {
    const own = [...module.providers.values()].filter(({ token }) => token !== module.type);
    return {
      name: module.name,
      imports: module.imports.map(({ name }) => name),
      providers: own.filter(({ isAgent }) => !isAgent).map(({ token }) => nameOf(token)),
      agents: own.flatMap(({ token }) => agents.find(({ type }) => type === token)?.id ?? []),
      tools: own.flatMap((provider) => tools.methodsOf(provider).map(({ spec }) => spec.name)),
      exports: [...[...module.exports].map(nameOf), ...module.reexports.map(({ name }) => name)],
    };
  };
  // The catalog knows those of subgraphs and tasks, and only the agents know those that features add.
  const offered = new Set([...tools.offered, ...agents.flatMap((agent) => agent.tools.all)]);
  const toolsOf = new Map(
    agents.map((agent) => [agent, new Set([...agent.tools.all, ...(tools.nested.get(agent.type) ?? [])])]),
  );
  const usersOf = (tool: RuntimeTool) => agents.filter((agent) => toolsOf.get(agent)!.has(tool)).map(({ id }) => id);
  return {
    name: container.modules[0].name,
    agents: agents.map((agent) => agentView(agent, homes.get(agent.type), [...toolsOf.get(agent)!])),
    tools: [...offered].map((tool) => toolView(tool, homes.get(tool) ?? homes.get(tool.where), usersOf(tool))),
    modules: container.modules.map(moduleView),
  };
}

function agentView(agent: AgentDefinition, module: string | undefined, tools: readonly RuntimeTool[]): AgentView {
  const { id, strategy, description, model, prompt } = agent;
  const goap = strategy instanceof GoapStrategy ? strategy.definition : undefined;
  return {
    id,
    kind: strategy.kind,
    strategy: strategy.name,
    description,
    module,
    model: model && model !== UNNAMED_MODEL ? `${model.provider}/${model.id}` : undefined,
    prompt: typeof prompt === 'function' ? undefined : prompt.map(textOf).join('\n\n'),
    tools: tools.map(({ spec }) => spec.name),
    input: agent.input?.json,
    output: agent.output?.json,
    graph: isGraphStrategy(strategy) ? strategy.describe() : undefined,
    actions: goap?.actions.map(({ name, precondition = {}, belief, cost = 1 }) => ({
      name,
      precondition: written(precondition),
      belief: written(belief),
      cost: written(cost),
    })),
    goals: goap?.goals.map(({ name, condition, value = '' }) => ({
      name,
      condition: written(condition),
      value: written(value),
    })),
  };
}

function toolView(tool: RuntimeTool, module: string | undefined, agents: readonly string[]): ToolView {
  const traits = [
    tool.approval && (tool.approval === true ? 'needs approval' : 'may need approval'),
    tool.idempotent && 'idempotent',
    tool.undo && 'can be undone',
  ];
  return {
    ...tool.spec,
    where: tool.where,
    module,
    agents,
    traits: traits.filter((trait) => typeof trait === 'string'),
  };
}

function written(facts: object | number | string): string {
  if (typeof facts === 'function') return 'computed';
  if (typeof facts !== 'object') return String(facts);
  return Object.entries(facts)
    .map(([field, value]) => `${field}: ${json(value)}`)
    .join(', ');
}
