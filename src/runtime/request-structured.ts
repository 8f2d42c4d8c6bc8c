import { HeddleError } from '../errors/heddle-error';
import { assistantMessage, type Message, type ToolCall, toolMessage, type ToolResult, userMessage } from '../llm/message';
import type { Model, ToolSpec } from '../llm/model';
import type { Reply } from '../llm/reply';
import { underField } from '../schema/nest-schema';
import { describeIssues, type Issue, type JsonSchema, type Parsed, type Schema } from '../schema/schema';
import { MaxIterationsError } from './errors';
import { executeTools } from './execute-tools';
import { type InnerOptions, modelFor, type RequestInput, requestModel, type RequestOptions, toMessages } from './request-model';
import type { Scope } from './scope';

export interface StructuredOptions extends Omit<RequestOptions, 'toolChoice'> {
  /** Lets the model call the tools on offer before it answers. */
  readonly useTools?: boolean;
  /** How often an invalid answer goes back to the model: 2 by default. */
  readonly repairs?: number;
  /** The model that makes the repairs, if not the one that answered. */
  readonly repairModel?: Model | string;
}

/** The model's answer still did not fit the schema after its repairs. */
export class StructuredOutputError extends HeddleError {
  constructor(readonly issues: readonly Issue[], readonly text: string, attempts: number) {
    super(
      'STRUCTURED_OUTPUT',
      `The model gave no valid answer in ${attempts} attempts. The last one had these problems:\n${describeIssues(issues)}\n` +
        'Describe the fields with @LLMDescription, raise "repairs" or maxTokens, or use a stronger model.',
    );
  }
}

const ANSWER_TOOL = 'final_answer';

/** What is sent for a schema. Providers want an object at the root, so anything else is wrapped in one. */
interface Wire {
  readonly wrapped: boolean;
  readonly output: { readonly name: string; readonly schema: JsonSchema };
  readonly tool: ToolSpec;
  readonly onlyTool: readonly ToolSpec[];
}

const wires = new WeakMap<Schema, Wire>();

/** Natively where the model can, else through a tool, else by asking in words. */
export async function requestStructured<T>(
  scope: Scope,
  input: RequestInput,
  schema: Schema<T>,
  options: StructuredOptions = {},
  runTools = (calls: readonly ToolCall[]): Promise<ToolResult[]> => executeTools(scope, calls),
): Promise<T> {
  const { useTools, repairs = 2, repairModel, ...request } = options;
  for (const type of schema.classes) scope.execution.codec.know(type);
  const wire = wireFor(schema);
  const offered = useTools && !request.history ? scope.frame.tools.specs : [];
  const withAnswerTool = offered.length > 0 ? [...offered, wire.tool] : wire.onlyTool;
  // A request outside the history has to carry its own earlier turns.
  const carried: Message[] = [];
  let next = toMessages(input);
  let instructed = false;
  const { id, maxIterations } = scope.frame.agent;

  for (let failures = 0, rounds = 0; ; ) {
    // Graphs and planners do not count model requests, so nothing else would stop a model that keeps calling tools.
    if (rounds >= maxIterations) throw new MaxIterationsError(id, maxIterations, 'model requests');
    const model = failures > 0 && repairModel ? repairModel : request.model;
    const { structuredOutput, tools: hasTools = true } = modelFor(scope, { model }).capabilities ?? {};
    const how: InnerOptions =
      structuredOutput ? { tools: offered, output: wire.output }
      : hasTools ? { tools: withAnswerTool, toolChoice: offered.length > 0 ? undefined : { name: ANSWER_TOOL } }
      : { tools: [] };
    if (!structuredOutput && !how.toolChoice && !instructed) {
      next = [...next, userMessage(hasTools ? `Give your answer by calling ${ANSWER_TOOL}.` : demandJson(wire))];
      instructed = true;
    }
    const reply = await requestModel(scope, [...carried, ...next], { ...request, ...how, model });
    if (request.history) carried.push(...next, { ...assistantMessage(), parts: reply.parts });

    const answer = structuredOutput ? undefined : reply.toolCalls.find((call) => call.name === ANSWER_TOOL);
    const others = reply.toolCalls.filter((call) => call !== answer);
    const results = offered.length > 0 && others.length > 0 ? await runTools(others) : others.map((call) => resultOf(call, 'This tool is not on offer.', true));
    if (!answer && offered.length > 0 && others.length > 0) {
      next = [toolMessage(...results)];
      rounds++;
      continue;
    }

    const parsed = await parseAnswer(schema, wire, reply, answer);
    if (!parsed.issues) {
      if (answer && !request.history && !scope.tool) scope.ctx.history.append(toolMessage(resultOf(answer, 'Accepted.', false)));
      return parsed.value;
    }
    if (++failures > repairs) throw new StructuredOutputError(parsed.issues, answer ? JSON.stringify(answer.args) : reply.text, failures);
    const complaint = `That answer is invalid:\n${describeIssues(parsed.issues)}\nGive the whole answer again, corrected.`;
    next = answer ? [toolMessage(...results, resultOf(answer, complaint, true))] : [toolMessage(...results), userMessage(complaint)];
  }
}

function wireFor(schema: Schema): Wire {
  let wire = wires.get(schema);
  if (!wire) {
    const wrapped = schema.json.type !== 'object';
    const json = wrapped ? underField('value', schema.json) : schema.json;
    const tool = { name: ANSWER_TOOL, description: 'Give your final answer.', parameters: json };
    wires.set(schema, (wire = { wrapped, output: { name: 'answer', schema: json }, tool, onlyTool: [tool] }));
  }
  return wire;
}

function demandJson({ output }: Wire): string {
  return `Answer with JSON alone, fitting this JSON Schema:\n${JSON.stringify(output.schema)}`;
}

function parseAnswer<T>(schema: Schema<T>, { wrapped }: Wire, reply: Reply, call: ToolCall | undefined): Parsed<T> | Promise<Parsed<T>> {
  const value = call ? (call.invalid ? undefined : call.args) : findJson(reply.text);
  if (value === undefined) {
    const cut = reply.finishReason === 'length' || call?.invalid?.reason === 'truncated';
    const message = cut ? 'was cut off at the token limit' : reply.finishReason === 'refusal' ? `was refused: ${reply.text}` : 'is not valid JSON';
    return { issues: [{ path: '', rule: 'json', message }] };
  }
  return schema.parse(wrapped && typeof value === 'object' && value !== null && 'value' in value ? value.value : value);
}

/** The whole text, or else the object that a chatty model put between fences or sentences. */
function findJson(text: string): unknown {
  for (const candidate of [text, text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)]) {
    try {
      return JSON.parse(candidate);
    } catch {
      continue;
    }
  }
  return undefined;
}

function resultOf({ id, name }: ToolCall, text: string, isError: boolean): ToolResult {
  return { type: 'toolResult', id, name, text, isError };
}
