import type { ToolSource } from '../decorators/agent';
import { StartupError } from '../errors/startup-error';
import type { Model } from '../llm/model';
import type { AgentDefinition, RuntimeTool } from '../runtime/agent-definition';
import { executeTools } from '../runtime/execute-tools';
import type { Scope } from '../runtime/scope';
import type { Class } from '../schema/schema';
import type { Arguments } from '../tools/tool-definition';
import { ToolRegistry } from '../tools/tool-registry';
import type { Assembly } from './assembly';
import type { FeatureSet } from './feature-set';

const PREFIX = 'tool:';

/**
 * Agents that make one call to one tool, so that a caller with no model gets validation, approval, timeouts and
 * features. The input is the arguments and the output a `ToolResult`. A tool that throws fails the run.
 */
export class ToolAgents {
  private readonly byId = new Map<string, AgentDefinition>();

  constructor(
    private readonly assembly: Assembly,
    private readonly features: FeatureSet,
    private readonly model: Model | undefined,
  ) {}

  all(): AgentDefinition[] {
    return [...this.byId.values()];
  }

  /** The tools of providers in any module. Throws `StartupError`. */
  async resolve(sources: readonly ToolSource[], where: string): Promise<RuntimeTool[]> {
    const { container, tools } = this.assembly;
    const found = new Map<string, RuntimeTool>();
    for (const source of new Set(sources)) {
      const module = container.providers.find(({ token }) => token === source)?.module ?? container.modules[0];
      for (const tool of (await tools.registry([source], module, where)).all) {
        const { name } = tool.spec;
        const twin = found.get(name);
        if (twin)
          this.assembly.report(where, `two tools are named "${name}": ${twin.where} and ${tool.where}.`, 'Rename one.');
        found.set(name, tool);
      }
    }
    const problems = this.assembly.takeProblems();
    if (problems.length > 0) throw new StartupError(where, problems);
    return [...found.values()];
  }

  /** The agent that calls this tool. */
  of(tool: RuntimeTool): AgentDefinition {
    let id = PREFIX + tool.where;
    while ((this.byId.get(id)?.tools.all[0] ?? tool) !== tool) id += '+';
    if (!this.byId.has(id)) this.byId.set(id, this.define(id, tool));
    return this.byId.get(id)!;
  }

  /** A worker or a restarted process meets these runs without having published their tools. */
  find(id: string | Class): AgentDefinition | undefined {
    if (typeof id !== 'string' || !id.startsWith(PREFIX)) return undefined;
    if (this.byId.has(id)) return this.byId.get(id);
    const { container, tools } = this.assembly;
    const known = new Set([...tools.offered, ...container.providers.flatMap((provider) => tools.methodsOf(provider))]);
    const matches = [...known].filter(({ where }) => PREFIX + where === id);
    return matches.length === 1 ? this.of(matches[0]) : undefined;
  }

  private define(id: string, tool: RuntimeTool): AgentDefinition {
    const hooks = this.features.hooksFor(undefined, id, this.assembly);
    const errors = new Map<string, Error>();
    hooks.listeners.add(
      'toolCallFailed',
      (event) => event.type === 'toolCallFailed' && errors.set(event.runId, event.error),
    );
    hooks.listeners.add('agentClosing', ({ runId }) => errors.delete(runId));
    const { name, description } = tool.spec;
    const run = async (args: unknown, scope: Scope): Promise<unknown> => {
      const runId = scope.execution.run.id;
      const [result] = await executeTools(scope, [{ id: runId, name, args: args as Arguments }]);
      if (result.isError && result.text.startsWith(`${name} failed: `))
        throw errors.get(runId) ?? new Error(result.text);
      return result;
    };
    return {
      ...hooks,
      // These expect a conversation's input and output.
      wrapAgent: [],
      id,
      type: ToolAgents,
      description,
      strategy: { kind: 'functional', name: 'toolCall', counts: 'model', usesModel: false, run },
      model: this.model,
      params: {},
      tools: new ToolRegistry([tool]),
      parallelTools: false,
      maxIterations: 50,
      prompt: [],
    };
  }
}
