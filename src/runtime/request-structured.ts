import { HeddleError } from '../errors/heddle-error';
import { type Message, type ToolCall, toolMessage, type ToolResult, userMessage } from '../llm/message';
import type { Model, ToolSpec } from '../llm/model';
import type { Reply } from '../llm/reply';
import { describeIssues, type Issue, type Parsed, type Schema } from '../schema/schema';
import { MaxIterationsError, misuse } from './errors';
import { executeTools } from './execute-tools';
import type { InnerOptions, RequestInput, RequestOptions } from './request-model';
import { modelFor, requestModel, toMessages } from './request-model';
import type { Scope } from './scope';
import { parseAnswer, type Wire, wireFor } from './structured-answer';

export interface StructuredOptions extends Omit<RequestOptions, 'toolChoice'> {
  /** Lets the model call the tools on offer before it answers. */
  readonly useTools?: boolean;
  /** How often an invalid answer goes back to the model: 2 by default. */
  readonly repairs?: number;
  /** The model that makes the repairs, if not the one that answered. */
  readonly repairModel?: Model | string;
}

/** The model refused, or its answer still did not fit the schema after its repairs. */
export class StructuredOutputError extends HeddleError {
  constructor(
    readonly issues: readonly Issue[],
    readonly text: string,
    attempts: number,
  ) {
    super(
      'STRUCTURED_OUTPUT',
      `The model gave no valid answer in ${attempts} ${attempts === 1 ? 'attempt' : 'attempts'}. ` +
        `The last one had these problems:\n${describeIssues(issues)}\n` +
        'Describe the fields with @LLMDescription, raise "repairs" or maxTokens, or use a stronger model.',
    );
  }
}

/** How one model is asked: what the request carries, and what has to be said in words. */
interface Mode {
  readonly how: InnerOptions & Required<Pick<InnerOptions, 'answer'>>;
  readonly instruction?: string;
}

/** Natively where the model can, else through a tool, else by asking in words. */
export async function requestStructured<T>(
  scope: Scope,
  input: RequestInput,
  schema: Schema<T>,
  options: StructuredOptions = {},
  runTools = (calls: readonly ToolCall[]): Promise<ToolResult[]> => executeTools(scope, calls),
): Promise<T> {
  const { useTools, repairs = 2, repairModel, ...request } = options;
  if (!Number.isInteger(repairs) || repairs < 0) throw misuse(`"repairs" is ${repairs}. Give a whole number from 0.`);
  for (const type of schema.classes) scope.execution.codec.know(type);
  const offered = useTools && !request.history ? scope.frame.tools.specs : [];
  const wire = wireFor(schema, offered);
  const first = modeFor(modelFor(scope, request), wire, offered);
  // A request outside the history has to carry its own earlier turns.
  const carried: Message[] = [];
  let next = toMessages(input);
  let instructed: string | undefined;
  const { id, maxIterations } = scope.frame.agent;

  for (let failures = 0, rounds = 0; ;) {
    // Graphs and planners do not count model requests, so nothing else would stop a model that keeps calling tools.
    if (rounds >= maxIterations) throw new MaxIterationsError(id, maxIterations, 'model requests');
    const repairing = failures > 0 && repairModel !== undefined;
    const model = repairing ? repairModel : request.model;
    const { how, instruction } = repairing ? modeFor(modelFor(scope, { model }), wire, offered) : first;
    if (instruction && instruction !== instructed) next = [...next, userMessage((instructed = instruction))];
    const answerIn = (reply: Reply) => reply.toolCalls.find((call) => call.name === how.answer.tool);
    let parsed: Parsed<T> | undefined;
    const accept = async (reply: Reply): Promise<void> => {
      const answer = answerIn(reply);
      if (!answer && offered.length > 0 && reply.toolCalls.length > 0) return;
      parsed = await parseAnswer(schema, wire, reply, answer);
      if (!parsed.issues || (failures < repairs && reply.finishReason !== 'refusal')) return;
      const text = answer ? (answer.invalid?.text ?? JSON.stringify(answer.args)) : reply.text;
      throw new StructuredOutputError(parsed.issues, text, failures + 1);
    };
    const reply = await requestModel(scope, [...carried, ...next], { ...request, ...how, model, accept });
    if (request.history) carried.push(...next, { role: 'assistant', parts: reply.parts });

    const answer = answerIn(reply);
    const others = reply.toolCalls.filter((call) => call !== answer);
    const usesTools = offered.length > 0 && others.length > 0;
    const results = usesTools
      ? await runTools(others)
      : others.map((call) => errorFor(call, 'This tool is not on offer.'));
    if (usesTools && !answer) {
      next = [toolMessage(...results)];
      rounds++;
      continue;
    }

    // A reply from the journal has not been through `accept`.
    parsed ??= await parseAnswer(schema, wire, reply, answer);
    if (!parsed.issues) {
      const accepted = answer && !request.history && !scope.tool;
      if (accepted) scope.ctx.history.append(toolMessage({ ...errorFor(answer, 'Accepted.'), isError: false }));
      return parsed.value;
    }
    failures++;
    const problems = describeIssues(parsed.issues);
    const complaint = `That answer is invalid:\n${problems}\nGive the whole answer again, corrected.`;
    if (answer) next = [toolMessage(...results, errorFor(answer, complaint))];
    else next = results.length > 0 ? [toolMessage(...results), userMessage(complaint)] : [userMessage(complaint)];
  }
}

function modeFor({ capabilities }: Model, wire: Wire, offered: readonly ToolSpec[]): Mode {
  const { wrapped, output, tool } = wire;
  if (capabilities?.structuredOutput) return { how: { tools: offered, output, answer: { wrapped } } };
  if (capabilities?.tools === false) {
    const instruction = `Answer with JSON alone, fitting this JSON Schema:\n${JSON.stringify(output.schema)}`;
    return { how: { tools: [], answer: { wrapped } }, instruction };
  }
  const how = { tools: offered.length > 0 ? [...offered, tool] : wire.onlyTool, answer: { wrapped, tool: tool.name } };
  // A model that cannot be forced may write the answer as text, which is as good.
  const forced = offered.length === 0 && capabilities?.toolChoice !== false;
  if (forced) return { how: { ...how, toolChoice: { name: tool.name } } };
  return { how, instruction: `Give your answer by calling ${tool.name}.` };
}

function errorFor({ id, name }: ToolCall, text: string): ToolResult {
  return { type: 'toolResult', id, name, text, isError: true };
}
