import { context, type MeterProvider, metrics, trace, type TracerProvider } from '@opentelemetry/api';
import { On } from '../../decorators/on';
import { checkContent, type Content } from '../../features/log-content';
import type { ToolCall } from '../../llm/message';
import type { ModelResponse } from '../../llm/model';
import type { RunEvent } from '../../runtime/events';
import type { Feature, ModelCall, NextAgent, NextModel, NextTool } from '../../runtime/feature';
import type { RunContext } from '../../runtime/run-context';
import { type Instruments, instrumentsOf } from './instruments';
import { RunTrace } from './run-trace';

export interface OpenTelemetryOptions {
  readonly content?: Content;
  /** The global ones by default. */
  readonly tracerProvider?: TracerProvider;
  readonly meterProvider?: MeterProvider;
}

/** A feature that records spans and metrics by OpenTelemetry's GenAI conventions. List it first. */
export function openTelemetry(options: OpenTelemetryOptions = {}): Feature {
  checkContent('openTelemetry', options.content);
  return new OpenTelemetry(options);
}

class OpenTelemetry implements Feature {
  private readonly runs = new Map<string, RunTrace>();
  private metered?: { readonly provider: MeterProvider; readonly instruments: Instruments };

  constructor(private readonly options: OpenTelemetryOptions) {}

  @On('*')
  hear(event: RunEvent): void {
    const { type, runId } = event;
    const run =
      this.runs.get(runId) ?? (type === 'agentStarting' || type === 'agentResuming' ? this.begin(runId) : undefined);
    run?.hear(event);
    if (run?.tree.empty) this.runs.delete(runId);
  }

  wrapAgent(input: unknown, next: NextAgent, ctx: RunContext): Promise<unknown> {
    const { runId, sessionId } = ctx;
    const { key, frame, execution } = ctx.scope;
    const run = this.runs.get(runId);
    const agent = run?.tree.find(key, 'agent');
    if (!run || !agent) return next(input);
    if (sessionId !== runId) agent.span.setAttribute('gen_ai.conversation.id', (run.sessionId = sessionId));
    // A feature that only a sub-agent lists does not hear the run come to rest.
    if (!agent.parent && key !== '0') void execution.ending.then(() => this.abandon(runId, run, key));
    const { name, kind } = frame.agent.strategy;
    run.open(key, { role: 'strategy', name: `strategy ${name}`, labels: { 'heddle.strategy.kind': kind } });
    return this.within(ctx, next, input);
  }

  wrapModel(request: ModelCall, next: NextModel, ctx: RunContext): Promise<ModelResponse> {
    return this.within(ctx, next, request);
  }

  wrapTool(call: ToolCall, next: NextTool, ctx: RunContext): Promise<unknown> {
    return this.within(ctx, next, call);
  }

  /** Only the span is set, so that baggage and the like stay as the code around has made them. */
  private within<In, Out>(ctx: RunContext, next: (value: In) => Out, value: In): Out {
    const open = this.runs.get(ctx.runId)?.tree.around(ctx.scope.key);
    return open ? context.with(trace.setSpan(context.active(), open.span), next, undefined, value) : next(value);
  }

  private begin(runId: string): RunTrace {
    const {
      content = false,
      tracerProvider = trace.getTracerProvider(),
      meterProvider: provider = metrics.getMeterProvider(),
    } = this.options;
    // A meter that was made before the SDK was registered would record nothing for good.
    if (this.metered?.provider !== provider)
      this.metered = { provider, instruments: instrumentsOf(provider.getMeter('heddle')) };
    const run = new RunTrace(tracerProvider.getTracer('heddle'), this.metered.instruments, content, runId);
    this.runs.set(runId, run);
    return run;
  }

  private abandon(runId: string, run: RunTrace, step: string): void {
    run.stop(step, 'stopped');
    if (run.tree.empty && this.runs.get(runId) === run) this.runs.delete(runId);
  }
}
