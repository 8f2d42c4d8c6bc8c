import type { ToolCall, ToolResult } from '../../../llm/message';
import { executeTools } from '../../../runtime/execute-tools';
import { requestModel } from '../../../runtime/request-model';
import { requestStructured } from '../../../runtime/request-structured';
import type { RunContext } from '../../../runtime/run-context';
import { runStep } from '../../../runtime/run-step';
import type { Described, Schema, SchemaSource } from '../../../schema/schema';
import { ANSWERING } from '../../answer';
import type { Body } from '../graph';
import { GraphNode, type Settings, type Site, type Text, textFor } from '../graph-node';
import { enclose } from '../subgraph';
import { quoting } from '../values';

export interface TaskOptions<Input, Source> extends Settings<Input> {
  /** The result's DTO class or Standard Schema. Without it, the result is the text of the last reply. */
  readonly output?: Source;
}

/** A subgraph that gives the model a task, and runs its calls until it has a result. */
export function task<Input = string, Source extends SchemaSource = StringConstructor>(
  describe: (input: Input, ctx: RunContext) => string | Promise<string>,
  options: TaskOptions<NoInfer<Input>, Source> = {},
): GraphNode<Input, Described<Source>> {
  return new GraphNode((site) =>
    buildTask('task', site, describe, options, options.output && site.schema(options.output)),
  );
}

export async function buildTask<Input>(
  kind: string,
  site: Site,
  text: Text<Input>,
  settings: Settings,
  output?: Schema,
): Promise<Body> {
  const resolved = await site.resolve(settings);
  resolved.site.requests();
  // Each round of calls counts as a node, so that maxIterations bounds a model which never stops calling.
  const round = { kind: 'node', name: 'tools', format: quoting<ToolResult[]>(site.where) };

  const run = enclose(kind, settings, resolved, async (input, step) => {
    const runTools = (calls: readonly ToolCall[]): Promise<ToolResult[]> =>
      runStep(step, round, (inner) => executeTools(inner, calls));
    const request = await textFor(text, input, step.ctx);
    if (output) return requestStructured(step, request, output, { useTools: true }, runTools);
    let reply = await requestModel(step, request, ANSWERING);
    while (reply.toolCalls.length > 0) {
      await runTools(reply.toolCalls);
      reply = await requestModel(step, [], ANSWERING);
    }
    return reply.text;
  });
  return { kind, run };
}
