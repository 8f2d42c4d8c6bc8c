import { agentOptionsOf } from '../decorators/agent';
import { strategyMetadata } from '../decorators/strategy';
import type { RuntimeTool } from '../runtime/agent-definition';
import type { RunContext } from '../runtime/run-context';
import type { Class } from '../schema/schema';
import { functionalStrategy } from '../strategies/functional';
import { agentBehind } from './agent-tool';
import { type AgentKind, type Assembly, mentionsAsk, mentionsModel } from './assembly';
import type { ModuleInfo } from './container/container';
import { checkKnownOptions } from './known-options';

type Methods = Record<string, (input: unknown, ctx: RunContext) => unknown>;

export const functionalKind: AgentKind = {
  marks: '@Strategy',
  applies: ({ type }) => strategyMetadata.of(type).size > 0,

  async build({ type, instance, module, options, tools }, assembly) {
    const members = [...strategyMetadata.of(type)];
    if (members.length > 1) {
      const names = members.map(([member]) => member).join(' and ');
      assembly.report(
        type.name,
        `it has more than one @Strategy method: ${names}.`,
        'Keep one, and call the others from it.',
      );
    }
    const [[member, [declared]]] = members;
    const { idempotent = options.idempotent } = declared;
    const where = `${type.name}.${member}`;
    checkKnownOptions('@Strategy', declared, where, assembly);
    const method: unknown = type.prototype[member];
    assembly.knowSignature(type, member);

    const guarded = idempotent ? undefined : await findApproval(tools.all, module, assembly);
    if (guarded || (!idempotent && mentionsAsk(method))) {
      const cause = guarded ? `${guarded.where} needs approval` : 'it calls ctx.ask';
      const fix = 'Mark it @Strategy({ idempotent: true }), and move its own effects into ctx.step.';
      assembly.report(where, `${cause}, and after that pause the method would have to start again from its top.`, fix);
    }
    const strategy = functionalStrategy(member, { where, idempotent }, (input, ctx) =>
      (instance as Methods)[member](input, ctx),
    );
    return { ...strategy, usesModel: mentionsModel(method) };
  },
};

/** A tool that needs approval, among these or among those of the agents that they stand for. */
export async function findApproval(
  tools: readonly RuntimeTool[],
  from: ModuleInfo,
  assembly: Assembly,
  seen = new Set<Class>(),
): Promise<RuntimeTool | undefined> {
  for (const tool of tools) {
    if (tool.approval) return tool;
    const type = agentBehind.get(tool);
    const provider = type && !seen.has(type) ? assembly.container.lookup(type, from) : undefined;
    if (!type || !provider) continue;
    const inner = await assembly.tools.registry(
      agentOptionsOf(type)?.tools ?? [],
      provider.module,
      type.name,
      provider,
    );
    const found = await findApproval(inner.all, provider.module, assembly, seen.add(type));
    if (found) return found;
  }
  return undefined;
}
