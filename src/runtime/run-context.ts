import type { Secrets } from '../journal/secrets';
import { type ToolCall, toolMessage, type ToolResult } from '../llm/message';
import type { Reply } from '../llm/reply';
import type { Usage } from '../llm/usage';
import { compileSchema } from '../schema/compile-schema';
import type { Class, Described, SchemaSource } from '../schema/schema';
import type { InputOf, OutputOf } from './agent-of';
import { ask } from './ask';
import { callUser } from './call-user';
import { executeTools } from './execute-tools';
import { handled, started } from './handled';
import { callingStep, owningItsCalls } from './inner-step';
import type { Spent } from './meter';
import { parallel, type ParallelOptions } from './parallel';
import { type RequestInput, requestModel, type RequestOptions } from './request-model';
import { requestStructured, type StructuredOptions } from './request-structured';
import { conform, runSubAgent } from './run-agent';
import { RunHistory } from './run-history';
import { runStep } from './run-step';
import { RunStorage } from './run-storage';
import type { Scope } from './scope';

type Branch = (ctx: RunContext) => unknown;
type Results<Branches extends readonly Branch[]> = {
  -readonly [Index in keyof Branches]: Awaited<ReturnType<Branches[Index]>>;
};

export interface StepOptions {
  /** It is safe to start the step again if the process dies inside it. */
  readonly idempotent?: boolean;
  readonly timeoutMs?: number;
}

/** One run, as seen from the tool, node, action or strategy that is given it. It is valid until that code returns. */
export class RunContext {
  /** @internal */
  declare readonly scope: Scope;

  /** @internal */
  constructor(scope: Scope) {
    this.scope = scope;
  }

  private get here(): Scope {
    return callingStep(this.scope);
  }

  get runId(): string {
    return this.scope.execution.run.id;
  }

  get sessionId(): string {
    return this.scope.execution.run.sessionId;
  }

  /** The id of the agent at work. */
  get agent(): string {
    return this.scope.frame.agent.id;
  }

  get user(): string | undefined {
    return this.scope.execution.run.user;
  }

  /** Never stored: wherever one appears in what is journalled, a placeholder is written instead. */
  get secrets(): Secrets {
    return this.scope.execution.secrets;
  }

  /** Aborts when the run is cancelled, this step times out or a sibling branch fails. */
  get signal(): AbortSignal {
    const scope = this.here;
    scope.heedsSignal = true;
    return scope.signal;
  }

  /** The same each time that this step starts, and different for every other step. */
  get idempotencyKey(): string {
    const scope = this.here;
    return `${this.runId}:${(scope.keyedBy ?? scope).key}`;
  }

  /** The tokens that the whole run has used, sub-agents included. */
  get usage(): Usage {
    return this.scope.execution.usage;
  }

  /** What the agent at work has spent in this run, with its branches and sub-agents. */
  get spent(): Spent {
    return this.scope.meter?.read() ?? this.parent?.spent ?? { usageByModel: new Map(), workedMs: 0 };
  }

  /** The `ctx` of the step around this one. That of the run's own agent has none. */
  get parent(): RunContext | undefined {
    const { parent } = this.scope;
    return parent?.parent && parent.ctx;
  }

  get history(): RunHistory {
    return new RunHistory(this.scope);
  }

  get storage(): RunStorage {
    return new RunStorage(this.scope);
  }

  /** Adds the input to the conversation and asks the model. With `[]` it asks about the conversation as it stands. */
  requestLLM(input: RequestInput, options?: RequestOptions): Promise<Reply> {
    return handled(requestModel(this.here, input, options));
  }

  /** Asks for a value that fits a DTO class or a Standard Schema, and has the model repair one that does not. */
  requestStructured<Source extends SchemaSource>(
    input: RequestInput,
    schema: Source,
    options?: StructuredOptions,
  ): Promise<Described<Source>> {
    return started(() => requestStructured(this.here, input, compileSchema(schema), options));
  }

  /** Runs calls to the tools on offer, in order unless `parallel`. A call that goes wrong gives an error result. */
  executeTools(calls: readonly ToolCall[], options?: { readonly parallel?: boolean }): Promise<ToolResult[]> {
    return started(() => executeTools(this.here, calls, options?.parallel));
  }

  /** Gives the model these results and asks it to go on. */
  sendToolResults(results: readonly ToolResult[], options?: RequestOptions): Promise<Reply> {
    return started(() => requestModel(this.here, toolMessage(...results), options));
  }

  /** Runs `body` once and records what it returns, so that code which starts again gets the same value. */
  step<T>(name: string, body: (ctx: RunContext) => T | Promise<T>, options?: StepOptions): Promise<T> {
    const code = { where: `The step "${name}" of ${this.agent}`, ...options };
    // Outside the strategy, which is where `wrapAgent` runs, nothing counts towards `maxIterations`.
    const kind = this.here.meter ? 'feature' : 'step';
    const spec = {
      kind,
      name: this.scope.execution.mask?.hide(name) ?? name,
      ordered: true,
      stoppable: true,
      irrevocable: !options?.idempotent,
    };
    return handled(runStep(this.here, spec, (step) => callUser(step, code, owningItsCalls(this.scope, body))));
  }

  /** Runs branches at once, each with its own `ctx` on a fork of the history. The first to fail stops the others. */
  parallel<const Branches extends readonly Branch[]>(
    branches: Branches,
    options?: ParallelOptions<Results<Branches>>,
  ): Promise<Results<Branches>> {
    const bodies = () => branches.map((body) => owningItsCalls(this.scope, body));
    return started(() => parallel(this.here, bodies(), options as ParallelOptions<unknown[]>)) as Promise<
      Results<Branches>
    >;
  }

  /** Waits for a person's answer, for days if need be and with no process alive. The answer is text unless a schema is given. */
  ask<Source extends SchemaSource = StringConstructor>(
    question: string,
    schema?: Source,
    options?: { readonly timeoutMs?: number },
  ): Promise<Described<Source>> {
    return started(() => ask(this.here, question, compileSchema(schema ?? String), options?.timeoutMs)) as Promise<
      Described<Source>
    >;
  }

  /** Runs another agent as part of this run: on a history of its own, or with `'shared'` on this conversation. */
  runAgent<Agent extends object>(
    type: Class<Agent>,
    input: InputOf<Agent>,
    options?: { readonly history?: 'shared' },
  ): Promise<OutputOf<Agent>> {
    return started(async () => {
      const agent = this.scope.execution.environment.agent(type);
      const given = agent.input ? await conform(agent.input, input, `The input for ${agent.id}`) : input;
      return runSubAgent(this.here, agent, given, options?.history) as Promise<OutputOf<Agent>>;
    });
  }

  /** Calls back after `ms` on the app's clock, unless this step has ended or the run has paused by then. */
  after(ms: number, callback: () => void): void {
    const { scope } = this;
    if (scope.stopped || scope.execution.halted) return;
    const cancels = [scope.cancelTimer, scope.execution.clock.after(ms, callback)];
    scope.cancelTimer = () => cancels.forEach((cancel) => cancel?.());
  }

  /** Sends a `custom` event to the listeners and the stream. */
  emit(name: string, data?: unknown): void {
    const scope = this.here;
    if (!scope.replaying) scope.emit('custom', { name, data });
  }
}
