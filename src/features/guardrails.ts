import { HeddleError } from '../errors/heddle-error';
import { invalidOption } from '../errors/invalid-option';
import type { Part, ToolCall } from '../llm/message';
import type { ModelResponse } from '../llm/model';
import type { Moderator } from '../llm/moderator';
import { toChoice } from '../llm/reply';
import { misuse } from '../runtime/errors';
import type { RunEvent } from '../runtime/events';
import type { Feature, ModelCall, NextAgent, NextModel, NextTool } from '../runtime/feature';
import type { RunContext } from '../runtime/run-context';
import { toText } from '../tools/render-result';
import { choicesOf, withChoices } from './choices';
import { enclosing } from './enclosing';
import { inputText } from './input-text';

type Verdict = { readonly block: string } | undefined | void;

/** Returns `{ block: reason }` to stop something, and nothing to let it pass. One that throws lets nothing pass. */
export type Guardrail<Subject = string> = (subject: Subject, ctx: RunContext) => Verdict | Promise<Verdict>;

export interface GuardrailOptions {
  /** On the agent's input, before anything else happens. */
  readonly input?: readonly Guardrail[];
  /** On each reply of a model before anyone sees it, and on the agent's output. */
  readonly output?: readonly Guardrail[];
  /** On each call before it runs. */
  readonly toolCall?: readonly Guardrail<ToolCall>[];
}

type Stage = keyof GuardrailOptions;

const SUBJECTS = { input: 'input', output: 'output', toolCall: 'call' };

/** A guardrail blocked something. The error never holds what was blocked. */
export class GuardrailError extends HeddleError {
  constructor(
    readonly stage: Stage,
    readonly reason: string,
  ) {
    super('GUARDRAIL', `A guardrail blocked the ${SUBJECTS[stage]}: ${reason}`);
  }
}

const ONCE = { idempotent: true };

class Guardrails implements Feature {
  readonly inherited = true;
  readonly classes = [GuardrailError];
  /** The steps in which a rule is at work. The requests that a rule makes itself are not checked. */
  private readonly judging = new WeakMap<RunContext, true>();
  /** For each agent at work, the last text that passed, which is usually its output too. */
  private readonly passed = new WeakMap<RunContext, { text?: string }>();

  constructor(private readonly rules: Required<GuardrailOptions>) {}

  async wrapAgent(input: unknown, next: NextAgent, ctx: RunContext): Promise<unknown> {
    if (enclosing(this.judging, ctx)) return next(input);
    const { rules } = this;
    this.passed.set(ctx, {});
    if (rules.input.length > 0) {
      await ctx.step(
        'input guardrails',
        (step) => this.enforce('input', rules.input, inputText(input, step), step),
        ONCE,
      );
    }
    return next(input);
  }

  async checkOutput(output: unknown, ctx: RunContext): Promise<void> {
    if (this.rules.output.length === 0 || output === undefined || enclosing(this.judging, ctx)) return;
    const last = enclosing(this.passed, ctx) ?? {};
    const text = toText(output);
    const check = (step: RunContext) => this.enforce('output', this.rules.output, text === last.text ? '' : text, step);
    await ctx.step('output guardrails', check, ONCE);
    last.text = text;
  }

  /** What nodes hand on may become the output, and no rule has seen it yet. */
  redactEvent(event: RunEvent): RunEvent {
    if (this.rules.output.length === 0 || !/^(node|subgraph)Execution/.test(event.type)) return event;
    if ('input' in event) return { ...event, input: undefined } as RunEvent;
    return 'output' in event ? { ...event, output: undefined } : event;
  }

  async wrapModel(request: ModelCall, next: NextModel, ctx: RunContext): Promise<ModelResponse> {
    if (this.rules.output.length === 0 || enclosing(this.judging, ctx)) return next(request);
    const response = await next({ ...request, onDelta: undefined });
    const kept: (readonly Part[])[] = [];
    const reasons: (string | undefined)[] = [];
    for (const parts of choicesOf(response)) {
      const text = spokenIn(parts, request.answerTool);
      const reason = await this.judge(this.rules.output, text, ctx);
      reasons.push(reason);
      if (reason !== undefined) continue;
      const last = enclosing(this.passed, ctx);
      if (last) last.text = text;
      kept.push(await this.withoutBlockedReasoning(parts, ctx));
    }
    if (kept.length === 0) throw new GuardrailError('output', reasons[0]!);
    return withChoices(response, kept, reasons[0] === undefined);
  }

  async wrapTool(call: ToolCall, next: NextTool, ctx: RunContext): Promise<unknown> {
    if (!enclosing(this.judging, ctx)) await this.enforce('toolCall', this.rules.toolCall, call, ctx);
    return next(call);
  }

  /** A model may well think about what it must not say, so this costs the reasoning and not the reply. */
  private async withoutBlockedReasoning(parts: readonly Part[], ctx: RunContext): Promise<readonly Part[]> {
    const reasoning = parts.map((part) => (part.type === 'reasoning' ? part.text : '')).join('');
    const reason = await this.judge(this.rules.output, reasoning, ctx);
    return reason === undefined ? parts : parts.filter(({ type }) => type !== 'reasoning');
  }

  private async enforce<T>(stage: Stage, rules: readonly Guardrail<T>[], subject: T, ctx: RunContext): Promise<void> {
    const reason = await this.judge(rules, subject, ctx);
    if (reason !== undefined) throw new GuardrailError(stage, reason);
  }

  /** The reason of the first rule that blocks. */
  private async judge<T>(rules: readonly Guardrail<T>[], subject: T, ctx: RunContext): Promise<string | undefined> {
    if (subject === '') return undefined;
    this.judging.set(ctx, true);
    try {
      for (const rule of rules) {
        const verdict = await rule(subject, ctx);
        if (verdict === undefined) continue;
        if (typeof verdict?.block === 'string') return verdict.block;
        throw misuse(`A guardrail of ${ctx.agent} returned a ${typeof verdict}. Return { block: reason }, or nothing.`);
      }
      return undefined;
    } finally {
      this.judging.delete(ctx);
    }
  }
}

/** Checks what goes into an agent, what its model says and the tools that it calls, in its sub-agents too. */
export function guardrails(options: GuardrailOptions): Feature {
  const { input = [], output = [], toolCall = [], ...unknown } = options ?? {};
  const lists: readonly unknown[] = [input, output, toolCall];
  const valid = lists.every((list) => Array.isArray(list) && list.every((rule) => typeof rule === 'function'));
  if (valid && Object.keys(unknown).length === 0) return new Guardrails({ input, output, toolCall });
  throw invalidOption('guardrails: it takes "input", "output" and "toolCall", each an array of functions.');
}

/** A guardrail that blocks what a moderator flags. */
export function moderation(moderator: Moderator): Guardrail {
  if (typeof moderator?.moderate !== 'function')
    throw invalidOption('moderation: pass the result of moderationModel().');
  return async (text, { signal }) => {
    const { flagged, categories } = await moderator.moderate(text, { signal });
    return flagged ? { block: `it was flagged as ${categories.join(', ') || 'harmful'}.` } : undefined;
  };
}

/** The text of a reply, with the structured answer that it gives through a tool. */
function spokenIn(parts: readonly Part[], answerTool: string | undefined): string {
  const { text, toolCalls } = toChoice(parts);
  const answers = toolCalls.filter(({ name }) => name === answerTool);
  return [text, ...answers.map(({ args, invalid }) => invalid?.text ?? JSON.stringify(args))]
    .filter(Boolean)
    .join('\n');
}
