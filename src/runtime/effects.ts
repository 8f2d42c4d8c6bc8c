import { type ToolCall, toolCallsOf } from '../llm/message';
import { toJson } from '../tools/render-result';
import type { Arguments } from '../tools/tool-definition';
import type { RuntimeTool } from './agent-definition';
import { hintOf } from './hint';
import type { Scope } from './scope';

/** Arguments longer than this are not written again if the reply that made the call has them. */
const INLINE_LENGTH = 100;

/** The data of an `effect` entry: what an undo needs to know of a call that returned. */
export interface Effect {
  readonly args?: Arguments;
  /** In place of `args`: the `referenceTo` the call in a reply. */
  readonly call?: string;
  /** Codec text. */
  readonly result: string;
}

export function referenceTo(id: string, argsJson: string): string {
  return `${id}#${hintOf(argsJson)}`;
}

/** Runs a tool's own code. With an undo, it notes what the code took and gave, whatever features make of that. */
export function execute(step: Scope, tool: RuntimeTool, call: ToolCall, args: Arguments): unknown {
  if (!tool.undo) return tool.execute(args, step.ctx);
  // Taken now, since the tool may change its arguments.
  const given = argumentsOf(step, call);
  return Promise.resolve(tool.execute(args, step.ctx)).then((value) => {
    step.record('effect', tool.where, JSON.stringify({ ...given, result: encode(step, value) } satisfies Effect));
    return value;
  });
}

function argumentsOf(step: Scope, call: ToolCall): Pick<Effect, 'args' | 'call'> {
  const json = JSON.stringify(call.args, toJson);
  const [turn] = step.parent!.history.unsettled;
  const asked = json.length > INLINE_LENGTH && turn && toolCallsOf(turn).find(({ id }) => id === call.id);
  return asked && JSON.stringify(asked.args) === json
    ? { call: referenceTo(call.id, json) }
    : { args: JSON.parse(json) as Arguments };
}

/** The call has had its effect, so a result that the codec refuses must not turn it into a failure. */
function encode({ execution: { codec, mask } }: Scope, value: unknown): string {
  let text: string;
  try {
    text = codec.encode(value, 'result');
  } catch {
    text = asJson(value);
  }
  return mask?.hideJson(text) ?? text;
}

function asJson(value: unknown): string {
  try {
    return JSON.stringify(value, toJson) ?? 'null';
  } catch {
    return 'null';
  }
}
