import { toError } from '../../errors/to-error';
import { type Message, systemMessage } from '../../llm/message';
import type { Tools } from '../../runtime/agent-definition';
import { AgentOf } from '../../runtime/agent-of';
import type { Frame } from '../../runtime/frame';
import { requestStructured } from '../../runtime/request-structured';
import { runStep } from '../../runtime/run-step';
import type { Scope } from '../../runtime/scope';
import { fromJsonSchema } from '../../schema/json-schema';
import { ToolRegistry } from '../../tools/tool-registry';
import { type Resolved, type Settings, textFor } from './graph-node';
import { quoting } from './values';

declare module '../../runtime/frame' {
  interface Frame {
    /** What `retryWithFeedback` was told about earlier attempts. A fresh history starts with it. */
    readonly feedback?: readonly Message[];
  }
}

/** Gives a subgraph its input and output types, which are otherwise strings. It has no behaviour. */
export abstract class SubgraphOf<Input, Output> extends AgentOf<Input, Output> {}

const SELECT = 'Name the tools that this task needs, and no others. Do not carry it out yet.';
const SELECTION = fromJsonSchema({
  type: 'object',
  properties: { tools: { type: 'array', items: { type: 'string' } } },
  required: ['tools'],
  additionalProperties: false,
});

type Run = (input: unknown, step: Scope) => Promise<unknown>;

/** Makes `run` a step with its own tools, model, parameters and history, and with the subgraph events around it. */
export function enclose(subgraph: string, settings: Settings, resolved: Resolved, run: Run): Run {
  const { where, path } = resolved.site;
  const fresh = settings.history === 'fresh';
  const prompt =
    settings.systemPrompt === undefined
      ? undefined
      : settings.systemPrompt
        ? [systemMessage(settings.systemPrompt)]
        : [];
  const selectFor = settings.tools && 'selectFor' in settings.tools ? settings.tools.selectFor : undefined;
  const committed = (output: unknown, step: Scope): void =>
    step.emit('subgraphExecutionCompleted', { subgraph, path, output });

  return (input, scope) => {
    const outer = scope.frame;
    const frame: Frame = {
      ...outer,
      model: resolved.model ?? outer.model,
      params: { ...outer.params, ...resolved.params },
      tools: resolved.inherits ? joinTools(outer.tools, resolved.tools) : resolved.tools,
      prompt: prompt ?? outer.prompt,
      history: fresh ? scope.forkHistory('empty') : outer.history,
    };
    const spec = { kind: 'subgraph', name: subgraph, frame, format: quoting(where, input), committed };
    return runStep(scope, spec, async (step) => {
      step.emit('subgraphExecutionStarting', { subgraph, path, input });
      try {
        if (fresh) for (const message of frame.feedback ?? []) step.ctx.history.append(message);
        if (selectFor !== undefined) {
          step.frame = { ...frame, tools: await selectTools(step, await textFor(selectFor, input, step.ctx)) };
        }
        return await run(input, step);
      } catch (error) {
        step.emit('subgraphExecutionFailed', { subgraph, path, error: toError(error) });
        throw error;
      }
    });
  };
}

/** Of two tools with one name, the inner is offered. */
export function joinTools(outer: Tools, inner: Tools): Tools {
  if (inner.all.length === 0) return outer;
  return new ToolRegistry([...outer.all.filter((tool) => !inner.get(tool.spec.name)), ...inner.all]);
}

/** One request, outside the history. A name that is not on offer is ignored. */
async function selectTools(step: Scope, task: string): Promise<Tools> {
  const { tools } = step.frame;
  if (tools.all.length === 0) return tools;
  const list = tools.specs.map(({ name, description }) => `- ${name}: ${description}`).join('\n');
  const request = `${SELECT}\n\nTask: ${task}\n\nTools:\n${list}`;
  const answer = await requestStructured(step, request, SELECTION, { history: 'read' });
  const names = new Set(answer.tools as string[]);
  return new ToolRegistry(tools.all.filter((tool) => names.has(tool.spec.name)));
}
