import type { ToolCall } from '../llm/message';
import type { ToolSpec } from '../llm/model';
import type { Reply } from '../llm/reply';
import { underField } from '../schema/nest-schema';
import type { JsonSchema, Parsed, Schema } from '../schema/schema';

const ANSWER_TOOL = 'final_answer';

/** What is sent for a schema. Providers want an object at the root, so anything else is wrapped in one. */
export interface Wire {
  readonly wrapped: boolean;
  readonly output: { readonly name: string; readonly schema: JsonSchema };
  readonly tool: ToolSpec;
  readonly onlyTool: readonly ToolSpec[];
}

const wires = new WeakMap<Schema, Wire>();

/** Its tool has a name that none of the `offered` ones has. */
export function wireFor(schema: Schema, offered: readonly ToolSpec[]): Wire {
  let wire = wires.get(schema);
  if (!wire) {
    const wrapped = schema.json.type !== 'object';
    const json = wrapped ? underField('value', schema.json) : schema.json;
    const tool = { name: ANSWER_TOOL, description: 'Give your final answer.', parameters: json };
    wires.set(schema, (wire = { wrapped, output: { name: 'answer', schema: json }, tool, onlyTool: [tool] }));
  }
  let name = ANSWER_TOOL;
  while (offered.some((spec) => spec.name === name)) name += '_';
  return name === ANSWER_TOOL ? wire : { ...wire, tool: { ...wire.tool, name } };
}

/** Reads the answer from the call if there is one, and else from the text. */
export async function parseAnswer<T>(schema: Schema<T>, wire: Wire, reply: Reply, call?: ToolCall): Promise<Parsed<T>> {
  const value = call ? (call.invalid ? undefined : call.args) : findJson(reply.text);
  if (value === undefined) return { issues: [{ path: '', rule: 'json', message: whyNoJson(reply, call) }] };
  const inWrapper = wire.wrapped && typeof value === 'object' && value !== null && 'value' in value;
  return schema.parse(inWrapper ? value.value : value);
}

function whyNoJson({ finishReason, text }: Reply, call: ToolCall | undefined): string {
  if (finishReason === 'length' || call?.invalid?.reason === 'truncated') return 'was cut off at the token limit';
  return finishReason === 'refusal' ? `was refused: ${text}` : 'is not valid JSON';
}

/** The whole text, or else what a chatty model put between fences or sentences. */
function findJson(text: string): unknown {
  const fenced = text.slice(text.indexOf('\n', text.indexOf('```')), text.lastIndexOf('```'));
  for (const candidate of [text, fenced, text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)]) {
    try {
      return JSON.parse(candidate);
    } catch {
      continue;
    }
  }
  return undefined;
}
