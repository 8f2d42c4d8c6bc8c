import { type Attributes, context, type Tracer } from '@opentelemetry/api';
import { actionName, type Content, errorType } from '../../features/log-content';
import type { EventOf, RunEvent } from '../../runtime/events';
import { toText } from '../../tools/render-result';
import { inputMessages, modelLabels, outputMessages, replyAttributes, requestAttributes } from './attributes';
import type { Instruments } from './instruments';
import { type Failure, type Opening, type OpenSpan, type Role, SpanTree } from './span-tree';

type ToolEvent = EventOf<'toolCallStarting' | 'toolCallFailed' | 'toolCallDenied' | 'toolValidationFailed'>;

/** Turns the events of one stretch of a run into spans and measurements. Events come with the run's secrets masked. */
export class RunTrace {
  readonly tree: SpanTree;
  /** Known once an agent's strategy starts. */
  sessionId?: string;

  constructor(
    tracer: Tracer,
    private readonly instruments: Instruments,
    private readonly content: Content,
    runId: string,
  ) {
    this.tree = new SpanTree(tracer, runId);
  }

  hear(event: RunEvent): unknown {
    const { step, agent } = event;
    switch (event.type) {
      case 'agentStarting':
        return this.show(this.openAgent(event), 'heddle.input', () => event.input);
      case 'agentResuming':
        return this.openAgent(event).span.setAttribute('heddle.resumed', true);
      case 'agentCompleted':
        return this.complete(step, 'agent', 'heddle.output', event.output);
      case 'agentExecutionFailed':
        return this.fail(step, 'agent', event.error);
      case 'agentWaiting':
        return this.stop(step, 'waiting');
      case 'agentCancelled':
        return this.stop(step, 'cancelled');
      case 'agentClosing':
        return this.stop(step, 'stopped');
      case 'strategyCompleted':
        return this.complete(step, 'strategy');

      case 'llmCallStarting':
        return this.openModel(event);
      case 'llmCallCompleted':
        return this.completeModel(event);
      case 'llmCallFailed':
        return this.fail(step, 'model', event.error);

      case 'toolCallStarting':
        return this.openTool(event);
      case 'toolCallCompleted':
        return this.complete(step, 'tool', 'gen_ai.tool.call.result', event.result);
      case 'toolCallFailed':
        return this.failTool(event, this.failure(event.error));
      case 'toolCallDenied':
        return this.failTool(event, { type: 'denied', message: this.content ? event.reason : undefined });
      case 'toolValidationFailed':
        return this.failTool(event, { type: 'invalid_call', message: this.content ? event.message : undefined });

      case 'nodeExecutionStarting': {
        const labels = { 'gen_ai.agent.name': agent, 'heddle.node.name': [...event.path, event.node].join('.') };
        const open = this.open(step, {
          role: 'node',
          name: `node ${event.node}`,
          labels,
          duration: this.instruments.node,
        });
        return this.show(open, 'heddle.input', () => event.input);
      }
      case 'nodeExecutionCompleted':
        return this.complete(step, 'node', 'heddle.output', event.output);
      case 'nodeExecutionFailed':
        return this.fail(step, 'node', event.error);
      case 'nodeExecutionRetrying':
        return this.note(step, 'heddle.retry', {
          'heddle.attempt': event.attempt,
          'error.type': errorType(event.error),
        });
      case 'subgraphExecutionStarting':
        return this.open(step, { role: 'subgraph', name: `subgraph ${event.subgraph}`, labels: {} });
      case 'subgraphExecutionCompleted':
        return this.complete(step, 'subgraph');
      case 'subgraphExecutionFailed':
        return this.fail(step, 'subgraph', event.error);

      case 'planCreationStarting':
        return this.open(step, {
          role: 'plan',
          name: `plan ${agent}`,
          labels: { 'gen_ai.operation.name': 'plan', 'gen_ai.agent.name': agent },
        });
      case 'planCreationCompleted':
        return this.complete(step, 'plan', 'heddle.output', event.plan);
      case 'planCreationFailed':
        return this.fail(step, 'plan', event.error);
      case 'stepExecutionStarting': {
        const open = this.open(step, {
          role: 'action',
          name: `action ${actionName(event.action) ?? ''}`.trim(),
          labels: {},
        });
        return this.show(open, 'heddle.input', () => event.action);
      }
      case 'stepExecutionCompleted':
        return this.complete(step, 'action');
      case 'stepExecutionFailed':
        return this.fail(step, 'action', event.error);

      case 'custom':
        return this.note(step, event.name, this.content === true ? { 'heddle.data': asText(event.data) } : {});
      default:
        return undefined;
    }
  }

  open(step: string, opening: Opening): OpenSpan {
    const open = this.tree.open(step, opening, context.active());
    if (this.sessionId) open.span.setAttribute('gen_ai.conversation.id', this.sessionId);
    return open;
  }

  /** Ends an agent's span and all that is inside it, for a reason that is no failure. */
  stop(step: string, outcome: string): void {
    const open = this.tree.find(step, 'agent');
    open?.span.setAttribute('heddle.outcome', outcome);
    if (open) this.tree.close(open, undefined, outcome);
  }

  private openAgent({ step, agent }: RunEvent): OpenSpan {
    const labels = { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': agent };
    return this.open(step, { role: 'agent', name: `invoke_agent ${agent}`, labels, duration: this.instruments.agent });
  }

  private openModel({ step, agent, provider, model, request }: EventOf<'llmCallStarting'>): void {
    const attributes = { 'gen_ai.agent.name': agent, ...requestAttributes(request!) };
    const labels = modelLabels(provider, model);
    const open = this.open(step, {
      role: 'model',
      name: `chat ${model}`,
      labels,
      attributes,
      duration: this.instruments.model,
    });
    this.show(open, 'gen_ai.input.messages', () => inputMessages(request!.messages));
  }

  private completeModel({ step, reply }: EventOf<'llmCallCompleted'>): void {
    const open = this.tree.find(step, 'model');
    if (!open) return;
    open.span.setAttributes(replyAttributes(reply));
    this.show(open, 'gen_ai.output.messages', () => outputMessages(reply));
    const { inputTokens, outputTokens } = reply.usage;
    if (inputTokens + outputTokens > 0) {
      const labels = { ...open.labels, 'gen_ai.response.model': reply.model };
      this.instruments.tokens.record(inputTokens, { ...labels, 'gen_ai.token.type': 'input' });
      this.instruments.tokens.record(outputTokens, { ...labels, 'gen_ai.token.type': 'output' });
    }
    this.tree.close(open);
  }

  private openTool({ type, step, agent, toolName, toolCallId, toolArgs }: ToolEvent): OpenSpan {
    const open = this.open(step, {
      role: 'tool',
      name: `execute_tool ${toolName.slice(0, 64)}`,
      labels: {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': toolName.slice(0, 64),
        'gen_ai.agent.name': agent,
      },
      attributes: { 'gen_ai.tool.call.id': toolCallId, 'gen_ai.tool.type': 'function' },
      // A call that never ran has no duration, and may bear any name that a model made up.
      duration: type === 'toolCallStarting' ? this.instruments.tool : undefined,
    });
    this.show(open, 'gen_ai.tool.call.arguments', () => toolArgs);
    return open;
  }

  /** A call that was refused has no span yet. One that its parent gave up on has had it ended already. */
  private failTool(event: ToolEvent, failure: Failure): void {
    const late = event.type === 'toolCallFailed' && failure.type !== 'InterruptedError';
    const open = this.tree.find(event.step, 'tool') ?? (late ? undefined : this.openTool(event));
    if (open) this.tree.close(open, failure);
  }

  private complete(step: string, role: Role, attribute?: string, value?: unknown): void {
    const open = this.tree.find(step, role);
    if (!open) return;
    if (attribute) this.show(open, attribute, () => value);
    this.tree.close(open);
  }

  private fail(step: string, role: Role, error: Error): void {
    const failure = this.failure(error);
    for (const failed of role === 'agent' ? (['strategy', role] as const) : [role]) {
      const open = this.tree.find(step, failed);
      if (open) this.tree.close(open, failure);
    }
  }

  private failure(error: Error): Failure {
    return { type: errorType(error), message: this.content ? error.message : undefined };
  }

  private note(step: string, name: string, attributes: Attributes): void {
    this.tree.around(step)?.span.addEvent(name, attributes);
  }

  private show({ span }: OpenSpan, attribute: string, content: () => unknown): void {
    if (this.content === true && span.isRecording()) span.setAttributes({ [attribute]: asText(content()) });
  }
}

function asText(value: unknown): string | undefined {
  try {
    return value === undefined ? undefined : toText(value);
  } catch {
    return '[not JSON]';
  }
}
