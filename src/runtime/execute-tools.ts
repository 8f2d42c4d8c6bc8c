import { isFatal } from '../errors/heddle-error';
import { toError } from '../errors/to-error';
import type { ToolCall, ToolResult } from '../llm/message';
import { checkCall } from '../tools/check-call';
import { limitLength, type Rendered, renderResult } from '../tools/render-result';
import type { Arguments } from '../tools/tool-definition';
import type { RuntimeTool } from './agent-definition';
import { approve, type Turn } from './approve';
import { callUser } from './call-user';
import { dataOf } from './changes';
import { execute } from './effects';
import { InterruptedError, misuse } from './errors';
import type { EventFields } from './events';
import { through } from './feature';
import { hintOf } from './hint';
import { runStep, type StepFormat } from './run-step';
import type { Scope } from './scope';

const FREE: Turn = { held: false };

/** Runs calls and gives their results in call order. What goes wrong in a call becomes its result. */
export function executeTools(
  scope: Scope,
  calls: readonly ToolCall[],
  parallel = scope.frame.agent.parallelTools,
): Promise<ToolResult[]> {
  if (!Array.isArray(calls))
    throw misuse('executeTools takes the calls of a reply: pass reply.toolCalls, or use the edge onToolCalls().');
  if (calls.length === 1) return executeTool(scope, calls[0], FREE).then(alone);
  return parallel ? Promise.all(calls.map((call) => executeTool(scope, call, FREE))) : executeInOrder(scope, calls);
}

const alone = (result: ToolResult): ToolResult[] => [result];

async function executeInOrder(scope: Scope, calls: readonly ToolCall[]): Promise<ToolResult[]> {
  const results: ToolResult[] = [];
  for (const [index, call] of calls.entries()) {
    const result = new Promise<ToolResult>((resolve, reject) => {
      // So that a person sees all the approvals of one reply together.
      const parking = (): void => {
        for (const later of calls.slice(index + 1)) executeTool(scope, later, { held: true }).catch(reject);
      };
      executeTool(scope, call, { held: false, parking }).then(resolve, reject);
    });
    results.push(await result);
  }
  return results;
}

function executeTool(scope: Scope, call: ToolCall, turn: Turn): Promise<ToolResult> {
  const fields: EventFields['toolCallStarting'] = { toolCallId: call.id, toolName: call.name, toolArgs: call.args };
  let announce: ((step: Scope, result: ToolResult) => void) | undefined;
  const spec = {
    kind: 'tool',
    name: call.name,
    hint: scope.userCode ? hintOf(JSON.stringify(call.args) ?? '') : '',
    stoppable: scope.frame.tools.get(call.name)?.timeoutMs !== undefined,
    format: RESULT,
    committed: (result: ToolResult, step: Scope) => announce?.(step, result),
  };

  return runStep(scope, spec, async (step) => {
    try {
      let checked = checkCall(step.frame.tools, call);
      if ('then' in checked) checked = await checked;
      let approved = call;
      if (checked.refusal === undefined && (checked.tool.approval || step.replay)) {
        const verdict = await approve(step, checked.tool, call, checked.args, turn);
        if (turn.held) return step.execution.park(step, true);
        if (!verdict.approved) {
          announce = () => step.emit('toolCallDenied', { ...fields, reason: verdict.reason });
          return conclude(step, call, denial(verdict.reason));
        }
        // What runs is what the person saw, whatever the code asks for by now.
        if (verdict.args) checked = await checkCall(step.frame.tools, (approved = { ...call, args: verdict.args }));
      }
      if (turn.held) return step.execution.park(step, true);
      if (checked.refusal !== undefined) {
        announce = (_, { text }) => step.emit('toolValidationFailed', { ...fields, message: text });
        return conclude(step, call, { text: checked.refusal, isError: true });
      }
      const value = await invoke(step, checked.tool, approved, checked.args, fields);
      announce = (_, { text }) => step.emit('toolCallCompleted', { ...fields, result: text });
      return conclude(step, call, renderResult(value));
    } catch (thrown) {
      const error = toError(thrown);
      announce = () => step.emit('toolCallFailed', { ...fields, error });
      if (!isFatal(error) && !step.dropped) return conclude(step, call, { text: explain(call, error), isError: true });
      step.emit('toolCallFailed', { ...fields, error });
      throw error;
    }
  });
}

/** The result is final, whatever the journal expected of the body. */
function conclude(step: Scope, { id, name }: ToolCall, { text, media, isError = false }: Rendered): ToolResult {
  step.release();
  step.dropReplay();
  const shown = limitLength(step.execution.mask?.hide(text) ?? text, step.frame.tools.get(name)?.maxResultLength);
  const result: ToolResult = { type: 'toolResult', id, name, text: shown, isError };
  return media ? { ...result, media } : result;
}

function denial(reason: string | undefined): Rendered {
  return { text: `A person denied this call, so it was not run.${reason ? ` Reason: ${reason}` : ''}`, isError: true };
}

function invoke(
  step: Scope,
  tool: RuntimeTool,
  call: ToolCall,
  args: Arguments,
  fields: EventFields['toolCallStarting'],
): unknown {
  const executeChanged = async (changed: ToolCall): Promise<unknown> => {
    if (changed.name !== call.name)
      throw misuse(
        `A wrapTool feature turned a call to ${call.name} into one to ${changed.name}. It may change only the arguments.`,
      );
    const checked = await checkCall(step.frame.tools, changed);
    if (checked.refusal !== undefined) throw new Error(checked.refusal);
    return execute(step, tool, changed, checked.args);
  };
  return callUser(step, tool, (ctx) => {
    step.tool ??= step;
    step.emit('toolCallStarting', fields);
    return through(step.frame.agent.wrapTool, call, ctx, (next) =>
      next === call ? execute(step, tool, call, args) : executeChanged(next),
    );
  });
}

/** A Nest exception made with a list of reasons has only its class's name as its message. */
function reasonOf(error: Error & { getResponse?(): { message?: unknown } | undefined }): string {
  const reasons = error.getResponse?.()?.message;
  return Array.isArray(reasons) ? reasons.join('; ') : error.message;
}

function explain(call: ToolCall, error: Error): string {
  if (!(error instanceof InterruptedError)) return `${call.name} failed: ${reasonOf(error)}`;
  return `The outcome of this call to ${call.name} is unknown: the process stopped while it was running. It may or may not have taken effect, so check before you call it again.`;
}

const RESULT: StepFormat<ToolResult> = {
  read: dataOf,
  write(result, step) {
    const { history } = step.parent!;
    step.record('result', '', JSON.stringify(result), history.depth);
    history.answer(result);
    return true;
  },
};
