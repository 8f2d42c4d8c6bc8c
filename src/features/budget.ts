import { HeddleError } from '../errors/heddle-error';
import { invalidOption } from '../errors/invalid-option';
import type { ModelResponse } from '../llm/model';
import { withUsage } from '../runtime/compression/estimate';
import type { Feature, FeatureHost, ModelCall, NextAgent, NextModel } from '../runtime/feature';
import type { RunContext } from '../runtime/run-context';
import { enclosing } from './enclosing';
import { checkPositive } from './options';
import { answeringIds, checkPrices, costOf, type Price, type Prices } from './prices';

export interface BudgetOptions {
  /** Input and output together. */
  readonly tokens?: number;
  /** In the currency of `prices`. */
  readonly cost?: number;
  readonly prices?: Prices;
  /** Working time. A run that waits for a person or for a process uses none. */
  readonly timeMs?: number;
}

type Resource = 'tokens' | 'cost' | 'timeMs';

/** An agent has used up a budget. */
export class BudgetExceededError extends HeddleError {
  constructor(
    readonly agent: string,
    readonly resource: Resource,
    readonly limit: number,
    readonly spent: number,
    fatal: boolean,
  ) {
    const message =
      `${agent} has used up its "${resource}" budget: ${Number(spent.toPrecision(12))} of ${limit}. ` +
      'Raise it in budget(), and call run.retry() to go on.';
    super('BUDGET_EXCEEDED', message, { fatal });
  }
}

const PRICE_FIX = 'Add it to "prices" by that id, with { input: 0, output: 0 } if it is free.';

class Budget implements Feature {
  readonly inherited = true;
  readonly classes = [BudgetExceededError];
  /** Leads from a request to the outermost agent that has this budget. */
  private readonly owners = new WeakMap<RunContext, RunContext>();

  constructor(private readonly options: BudgetOptions) {}

  attach({ agent: { model }, report }: FeatureHost): void {
    if (!model || this.options.cost === undefined) return;
    const unpriced = answeringIds(model).filter((id) => !this.findPrice(id));
    for (const id of unpriced) report(`it has a cost budget, but the model "${id}" has no price.`, PRICE_FIX);
  }

  async wrapAgent(input: unknown, next: NextAgent, ctx: RunContext): Promise<unknown> {
    if (enclosing(this.owners, ctx)) return next(input);
    this.owners.set(ctx, ctx);
    const { timeMs } = this.options;
    if (timeMs === undefined) return next(input);
    this.check(ctx, 'timeMs', ctx.spent.workedMs);
    return new Promise((resolve, reject) => {
      ctx.after(timeMs - ctx.spent.workedMs, () => {
        reject(this.exceeded(ctx, 'timeMs', Math.max(timeMs, ctx.spent.workedMs)));
      });
      next(input).then(resolve, reject);
    });
  }

  async wrapModel(request: ModelCall, next: NextModel, ctx: RunContext): Promise<ModelResponse> {
    const owner = enclosing(this.owners, ctx) ?? ctx;
    const { tokens, cost } = this.options;
    const { usageByModel, workedMs } = owner.spent;
    const used = [...usageByModel];
    this.check(owner, 'timeMs', workedMs);
    this.check(owner, 'tokens', sum(used.map(([, usage]) => usage.inputTokens + usage.outputTokens)));
    if (cost !== undefined) {
      for (const id of answeringIds(request.model)) this.priceOf(id);
      this.check(owner, 'cost', sum(used.map(([id, usage]) => costOf(usage, this.priceOf(id)))));
    }
    const response = await next(request);
    return tokens === undefined && cost === undefined ? response : withUsage(request, response);
  }

  private check(owner: RunContext, resource: Resource, spent: number): void {
    if (spent >= (this.options[resource] ?? Infinity)) throw this.exceeded(owner, resource, spent);
  }

  /** A sub-agent that has used up a budget of its own fails alone, and its caller may do without it. */
  private exceeded(owner: RunContext, resource: Resource, spent: number): Error {
    return new BudgetExceededError(owner.agent, resource, this.options[resource]!, spent, owner.parent === undefined);
  }

  private findPrice(id: string): Price | undefined {
    const { prices = {} } = this.options;
    return Object.hasOwn(prices, id) ? prices[id] : undefined;
  }

  private priceOf(id: string): Price {
    const price = this.findPrice(id);
    if (price) return price;
    const message = `The run has a cost budget, but the model "${id}" has no price. ${PRICE_FIX}`;
    throw new HeddleError('UNPRICED_MODEL', message, { fatal: true });
  }
}

/** Limits what an agent may spend in one run, with its branches and sub-agents. */
export function budget(options: BudgetOptions): Feature {
  const { tokens, cost, timeMs, prices = {} } = options ?? {};
  if ((tokens ?? cost ?? timeMs) === undefined) throw invalidOption('budget: set "tokens", "cost" or "timeMs".');
  checkPositive('budget', { tokens, cost, timeMs });
  checkPrices(prices);
  return new Budget(options);
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
