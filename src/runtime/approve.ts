import type { ToolCall } from '../llm/message';
import type { Arguments } from '../tools/tool-definition';
import type { RuntimeTool } from './agent-definition';
import { waitForPerson } from './ask';
import type { Approval } from './pending';
import { runStep } from './run-step';
import type { Scope } from './scope';

const APPROVAL_SCHEMA = {
  type: 'object',
  properties: { approved: { type: 'boolean' }, reason: { type: 'string' } },
  required: ['approved'],
};

/** How a call takes turns with the others in its reply. */
export interface Turn {
  /** An earlier call waits for approval, so this one may ask for its own but must not run. */
  readonly held: boolean;
  readonly parking?: () => void;
}

/** `args` are those that a person approved, if one was asked. */
export type Verdict = Approval & { readonly args?: Arguments };

/** `later`: the rule saw no need before the earlier calls had run, and is consulted again after them. */
type Ruling = 'ask' | 'run' | 'later';

/** Decides whether a valid call may run, waiting for a person if it has to. */
export async function approve(
  step: Scope,
  tool: RuntimeTool,
  call: ToolCall,
  args: Arguments,
  turn: Turn,
): Promise<Verdict> {
  const consult = (): Promise<Ruling> =>
    runStep<Ruling>(step, { kind: 'rule', name: '' }, async (rule) => {
      if (await needsApproval(rule, tool, args)) return 'ask';
      return turn.held ? 'later' : 'run';
    });

  // What the journal holds stands, whatever the rule would say by now.
  let ruling: Ruling | undefined = step.past?.begun ? 'run' : undefined;
  for (const { name } of step.past?.children ?? []) {
    if (name === 'rule:') ruling = await consult();
    if (name === `approval:${call.name}`) ruling = 'ask';
  }
  if (ruling === undefined || (ruling === 'later' && !turn.held)) {
    ruling = typeof tool.approval === 'function' ? await consult() : tool.approval ? 'ask' : 'run';
  }
  if (ruling !== 'ask') return { approved: true };

  const item = {
    kind: 'approval',
    toolCallId: call.id,
    toolName: call.name,
    toolArgs: call.args,
    schema: APPROVAL_SCHEMA,
  } as const;
  const { pending, answer } = await waitForPerson(step, item, {
    timeoutMs: tool.approvalTimeoutMs,
    parking: turn.parking,
  });
  if (answer === undefined) return { approved: false, reason: 'Nobody approved it in time.' };
  const { approved, reason } = answer as Approval;
  return { approved: approved === true, reason, args: pending.toolArgs };
}

async function needsApproval(step: Scope, { approval }: RuntimeTool, args: Arguments): Promise<boolean> {
  try {
    return Boolean(typeof approval === 'function' ? await approval(args, step.ctx) : approval);
  } catch {
    return true;
  }
}
