import { invalidOption } from '../errors/invalid-option';
import { type ToolCall, toolCallsOf } from '../llm/message';
import type { RuntimeTool } from '../runtime/agent-definition';
import type { AgentInfo, Feature, FeatureHost, NextAgent, NextTool } from '../runtime/feature';
import type { RunContext } from '../runtime/run-context';
import { tool } from '../runtime/tool';
import type { Class } from '../schema/schema';
import { enclosing } from './enclosing';
import { checkPositive } from './options';

export interface HandoffOptions {
  /** How often one run's conversation may change hands: 5 by default. The lowest along the way counts. */
  readonly maxHandoffs?: number;
}

interface Target {
  readonly type: Class;
  readonly agent: AgentInfo;
}

/** How a conversation came to the agents below a step. */
interface Trail {
  readonly count: number;
  readonly limit: number;
  /** What the first agent was given. */
  readonly input: unknown;
}

const trails = new WeakMap<RunContext, Trail>();
const NO_ARGUMENTS = { type: 'object', properties: {}, required: [], additionalProperties: false };

class Handoff implements Feature {
  /** By the name of the tool. */
  private readonly targets = new Map<string, Target>();

  constructor(
    private readonly agents: () => readonly Class[],
    private readonly limit: number,
  ) {}

  attach({ agent, findAgent, addTool, report }: FeatureHost): void {
    if (agent.strategy !== 'basic' || agent.typed) {
      const fix = "From other agents, call ctx.runAgent(Other, [], { history: 'shared' }).";
      return report('it has handoff(), which is for the basic loop with no "input" or "output".', fix);
    }
    for (const type of this.agents()) {
      const target = findAgent(type);
      if (!target) {
        report(`it hands off to ${type?.name}, which is no agent of this app.`, 'List it in a module\'s "agents".');
      } else if (target.typed) {
        report(`it hands off to ${target.id}, which has "input" or "output".`, 'List that agent in "tools" instead.');
      } else if (target.id !== agent.id) {
        const transfer = transferTool(target);
        this.targets.set(transfer.spec.name, { type, agent: target });
        addTool(transfer);
      }
    }
  }

  async wrapTool(call: ToolCall, next: NextTool, ctx: RunContext): Promise<unknown> {
    if (!this.targets.has(call.name)) return next(call);
    const first = this.lastTransfer(ctx);
    if (first && first.id !== call.id) throw new Error('Only the first transfer of a reply counts.');
    const { count = 0, limit = Infinity } = enclosing(trails, ctx) ?? {};
    if (count >= Math.min(limit, this.limit)) {
      throw new Error(`The conversation has changed hands ${count} times, which is the limit. Answer it yourself.`);
    }
    return next(call);
  }

  async wrapAgent(input: unknown, next: NextAgent, ctx: RunContext): Promise<unknown> {
    const output = await next(input);
    // The loop ends on a reply with calls only if one of them was a transfer that went through.
    const target = this.targets.get(this.lastTransfer(ctx)?.name ?? '');
    if (!target) return output;
    const before = enclosing(trails, ctx);
    const continues = before && Array.isArray(input) && input.length === 0;
    const trail = {
      count: (before?.count ?? 0) + 1,
      limit: Math.min(before?.limit ?? Infinity, this.limit),
      input: continues ? before.input : input,
    };
    trails.set(ctx, trail);
    // A predefined loop would add its input to the conversation, which has it already.
    const given = target.agent.kind === 'basic' ? [] : trail.input;
    return ctx.runAgent(target.type, given as never, { history: 'shared' });
  }

  /** The first transfer in the model's last reply. */
  private lastTransfer({ history }: RunContext): ToolCall | undefined {
    const reply = history.messages.findLast(({ role }) => role === 'assistant');
    return reply && toolCallsOf(reply).find(({ name }) => this.targets.has(name));
  }
}

/** Lets the model pass the conversation to one of these agents, which then answers the user in its place. */
export function handoff(agents: () => readonly Class[], { maxHandoffs = 5 }: HandoffOptions = {}): Feature {
  if (typeof agents !== 'function' || agents.prototype !== undefined) {
    throw invalidOption('handoff: pass an arrow function that lists the agents, as in handoff(() => [Billing]).');
  }
  checkPositive('handoff', { maxHandoffs }, 'whole');
  return new Handoff(agents, maxHandoffs);
}

function transferTool({ id, description }: AgentInfo): RuntimeTool {
  const transfer = tool({
    name: `transfer_to_${id}`,
    description: `Pass the conversation to the ${id} agent, which then answers the user. ${description}`.trim(),
    parameters: NO_ARGUMENTS,
    idempotent: true,
    execute: () => `Transferred. You are now the ${id} agent: answer the user.`,
  });
  return { ...transfer, endsLoop: true };
}
