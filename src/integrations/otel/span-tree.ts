import {
  type Attributes,
  type Context,
  type Histogram,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from '@opentelemetry/api';

/** What a span stands for. One step may have several, such as an agent's and its strategy's. */
export type Role = 'agent' | 'strategy' | 'subgraph' | 'node' | 'plan' | 'action' | 'model' | 'tool';

export interface Opening {
  readonly role: Role;
  readonly name: string;
  /** The attributes that have few values, and so go on the metrics too. */
  readonly labels: Attributes;
  readonly attributes?: Attributes;
  readonly duration?: Histogram;
}

export interface OpenSpan extends Opening {
  readonly step: string;
  readonly span: Span;
  /** With this span active. */
  readonly context: Context;
  readonly parent?: OpenSpan;
  readonly children: Set<OpenSpan>;
  readonly startedAt: number;
}

export interface Failure {
  readonly type: string;
  readonly message?: string;
}

/** The open spans of one run. They nest by step path, so the order in which concurrent steps report does not matter. */
export class SpanTree {
  /** The innermost span of each step. */
  private readonly byStep = new Map<string, OpenSpan>();

  constructor(
    private readonly tracer: Tracer,
    private readonly runId: string,
  ) {}

  get empty(): boolean {
    return this.byStep.size === 0;
  }

  /** `outer` is the parent of a span that has none in the run. */
  open(step: string, opening: Opening, outer: Context): OpenSpan {
    const parent = this.around(step);
    const within = parent?.context ?? outer;
    const attributes = { ...opening.labels, ...opening.attributes, 'heddle.run.id': this.runId, 'heddle.step': step };
    const kind = opening.role === 'model' ? SpanKind.CLIENT : SpanKind.INTERNAL;
    const span = this.tracer.startSpan(opening.name, { kind, attributes }, within);
    const context = trace.setSpan(within, span);
    const open = {
      ...opening,
      step,
      span,
      context,
      parent,
      children: new Set<OpenSpan>(),
      startedAt: performance.now(),
    };
    parent?.children.add(open);
    this.byStep.set(step, open);
    return open;
  }

  find(step: string, role: Role): OpenSpan | undefined {
    let open = this.byStep.get(step);
    while (open?.step === step && open.role !== role) open = open.parent;
    return open?.step === step ? open : undefined;
  }

  /** The innermost span that is open at or above a step. */
  around(step: string): OpenSpan | undefined {
    for (let end = step.length; end > 0; end = step.lastIndexOf('.', end - 1)) {
      const open = this.byStep.get(step.slice(0, end));
      if (open) return open;
    }
    return undefined;
  }

  /** Ends a span, and with the outcome `below` whatever is still open inside it, which will never report an end. */
  close(open: OpenSpan, failure?: Failure, below = 'stopped'): void {
    const { span, step, parent, labels } = open;
    for (const child of open.children) {
      child.span.setAttribute('heddle.outcome', below);
      this.close(child, undefined, below);
    }
    if (failure)
      span.setAttribute('error.type', failure.type).setStatus({ code: SpanStatusCode.ERROR, message: failure.message });
    open.duration?.record(
      (performance.now() - open.startedAt) / 1000,
      failure ? { ...labels, 'error.type': failure.type } : labels,
    );
    span.end();
    parent?.children.delete(open);
    if (parent?.step === step) this.byStep.set(step, parent);
    else this.byStep.delete(step);
  }
}
