import type { AgentDefinition } from '../runtime/agent-definition';
import type { AgentInfo, FeatureHost } from '../runtime/feature';
import { TOOL_NAME } from '../tools/tool-definition';
import { ToolRegistry } from '../tools/tool-registry';
import type { Assembly } from './assembly';

/** Shows each feature the agents that it applies to, once they all exist. */
export function attachFeatures(assembly: Assembly): void {
  for (const agent of new Set(assembly.agents.values())) {
    const tools = [...agent.tools.all];
    const report = (what: string, fix: string): void => assembly.report(agent.type.name, what, fix);
    const host: FeatureHost = {
      agent: infoOf(agent),
      report,
      findAgent(type) {
        const found = assembly.agents.get(type);
        return found && infoOf(found);
      },
      addTool(tool) {
        const { name } = tool.spec;
        const taken = tools.some(({ spec }) => spec.name === name);
        if (taken || !TOOL_NAME.test(name)) {
          const why = taken ? 'it has one of that name already' : 'providers refuse that name';
          report(
            `a feature adds the tool "${name}", but ${why}.`,
            'Rename the tool, or the agent that it is named for.',
          );
        }
        tools.push(tool);
      },
    };
    for (const feature of agent.features ?? []) {
      for (const type of feature.classes ?? []) assembly.codec.know(type);
      feature.attach?.(host);
    }
    if (tools.length === agent.tools.all.length) continue;
    const extended = { ...agent, tools: new ToolRegistry(tools) };
    assembly.agents.set(agent.id, extended).set(agent.type, extended);
  }
}

function infoOf({ id, description, strategy, model, input, output }: AgentDefinition): AgentInfo {
  const { kind, name, usesModel } = strategy;
  return {
    id,
    description,
    kind,
    strategy: name,
    model: usesModel ? model : undefined,
    typed: Boolean(input ?? output),
  };
}
