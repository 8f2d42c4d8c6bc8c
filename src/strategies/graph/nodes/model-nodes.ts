import { type Message, type ToolCall, toolMessage, type ToolResult } from '../../../llm/message';
import type { Reply } from '../../../llm/reply';
import { executeTools as execute } from '../../../runtime/execute-tools';
import { type RequestInput, requestModel, type RequestOptions, toMessages } from '../../../runtime/request-model';
import { requestStructured as requestValue, type StructuredOptions } from '../../../runtime/request-structured';
import type { RunContext } from '../../../runtime/run-context';
import type { Described, SchemaSource } from '../../../schema/schema';
import { ANSWERING } from '../../answer';
import { GraphNode } from '../graph-node';

/** Adds its input to the conversation and asks the model. `toolChoice` demands, forbids or names a call. */
export function requestLLM(options?: RequestOptions): GraphNode<RequestInput, Reply> {
  return new GraphNode((site) => {
    site.requests(options);
    const request = { ...options, ...ANSWERING };
    return { kind: 'requestLLM', run: (input, step) => requestModel(step, input as RequestInput, request) };
  });
}

/** Asks for a value that fits a DTO class or a Standard Schema. */
export function requestStructured<Source extends SchemaSource>(
  source: Source,
  options?: StructuredOptions,
): GraphNode<RequestInput, Described<Source>> {
  return new GraphNode((site) => {
    site.requests(options);
    const schema = site.schema(source);
    return {
      kind: 'requestStructured',
      run: (input, step) => requestValue(step, input as RequestInput, schema, options),
    };
  });
}

/** Runs the calls of a reply. A call that goes wrong gives an error result. */
export function executeTools(
  options: { readonly parallel?: boolean } = {},
): GraphNode<readonly ToolCall[], ToolResult[]> {
  return new GraphNode(() => ({
    kind: 'executeTools',
    run: (calls, step) => execute(step, calls as ToolCall[], options.parallel),
  }));
}

/** Calls one tool with its input as the arguments, validated and approved as if the model had asked. */
export function callTool(name: string): GraphNode<object, ToolResult[]> {
  return new GraphNode((site) => {
    site.needsTool(name);
    return {
      kind: 'callTool',
      run: (args, step) =>
        execute(step, [{ id: `node_${step.key.replaceAll('.', '_')}`, name, args: { ...(args as object) } }]),
    };
  });
}

/** Gives the model these results and asks it to go on. */
export function sendToolResults(options?: RequestOptions): GraphNode<readonly ToolResult[], Reply> {
  return new GraphNode((site) => {
    site.requests(options);
    const request = { ...options, ...ANSWERING };
    return {
      kind: 'sendToolResults',
      run: (results, step) => requestModel(step, toolMessage(...(results as ToolResult[])), request),
    };
  });
}

type Addition = string | Message | readonly Message[];

/** Adds messages to the conversation, or text as the user's, and hands its input on. */
export function appendToPrompt<T = string>(
  addition: Addition | ((input: T, ctx: RunContext) => Addition | Promise<Addition>),
): GraphNode<T, T> {
  return new GraphNode(() => ({
    kind: 'appendToPrompt',
    async run(input, { ctx }) {
      const added = typeof addition === 'function' ? await addition(input as T, ctx) : addition;
      for (const message of toMessages(added)) ctx.history.append(message);
      return input;
    },
  }));
}
