import { setTimeout } from 'node:timers/promises';
import { Action, Agent, Edge, FINISH, Goal, Injectable, InterruptedError, LLMDescription, Module, Node } from 'heddle';
import { nodes, onText, onToolCalls, RunContext, Strategy, textOf, Tool } from 'heddle';
import { mockModel } from 'heddle/testing';
import { Ledger } from '../stores/shop';

// Every kind of agent takes an order id, charges once, and refunds once if a person approves.

@Injectable()
class Bank {
  constructor(private readonly ledger: Ledger) {}

  @Tool()
  @LLMDescription('Charge for an order')
  charge(order: string) {
    return this.move(`charge ${order}`);
  }

  @Tool({ approval: true })
  @LLMDescription('Refund an order')
  refund(order: string) {
    return this.move(`refund ${order}`);
  }

  /** Takes time on both sides of the effect, so that faults land there. */
  async move(what: string) {
    await setTimeout(Math.random() * 100);
    this.ledger.note(what);
    await setTimeout(Math.random() * 200);
    return `did ${what}`;
  }
}

@Agent({ tools: [Bank] })
class Basic {}

@Agent({ tools: [Bank] })
class Functional {
  @Strategy({ idempotent: true })
  async serve(order: string, ctx: RunContext) {
    let reply = await ctx.requestLLM(order);
    while (reply.toolCalls.length > 0) reply = await ctx.sendToolResults(await ctx.executeTools(reply.toolCalls));
    return reply.text;
  }
}

@Agent({ tools: [Bank] })
class Graph {
  constructor(private readonly bank: Bank) {}

  @Node({ start: true })
  @Edge('ask')
  @Edge('ask', { catch: InterruptedError, map: (_error, _ctx, order) => order })
  async reserve(order: string) {
    await this.bank.move(`reserve ${order}`);
    return order;
  }

  @Node({ idempotent: true })
  @Edge('act', onToolCalls())
  ask(order: string, ctx: RunContext) {
    return ctx.requestLLM(order);
  }

  @Node()
  @Edge('report')
  act = nodes.executeTools();

  @Node()
  @Edge('act', onToolCalls())
  @Edge(FINISH, onText())
  report = nodes.sendToolResults();
}

class Sale {
  charged = false;
  refunded = '';

  constructor(readonly order: string) {}
}

@Agent({ state: Sale, tools: [Bank] })
class Planner {
  constructor(private readonly bank: Bank) {}

  @Action({ belief: { charged: true } })
  async charge({ order }: Sale) {
    await this.bank.move(`charge ${order}`);
  }

  @Action({ precondition: { charged: true }, belief: { refunded: 'settled' }, idempotent: true })
  async refund({ order }: Sale, ctx: RunContext) {
    const reply = await ctx.requestLLM(`refund only ${order}`);
    return { refunded: (await ctx.sendToolResults(await ctx.executeTools(reply.toolCalls))).text };
  }

  @Goal({ condition: (sale) => sale.refunded !== '', idempotent: true })
  done({ order, refunded }: Sale) {
    return `did charge ${order}\n${refunded}`;
  }
}

export const KINDS = [Basic, Functional, Graph, Planner];

@Module({})
class Chaos {}

export function chaos(ledger: Ledger) {
  return { module: Chaos, providers: [{ provide: Ledger, useValue: ledger }, Bank], agents: KINDS };
}

/** Calls each tool once, whatever comes of it, and answers with their results, one a line. */
export function chaosModel() {
  return mockModel(
    async ({ messages }) => {
      await setTimeout(Math.random() * 100);
      const start = messages.findLastIndex(({ role }) => role === 'user');
      const results = messages.slice(start).filter(({ role }) => role === 'tool');
      const words = textOf(messages[start]).split(' ');
      const name = (words.length > 1 ? ['refund'] : ['charge', 'refund'])[results.length];
      return name ? { toolCalls: [{ name, args: { order: words.at(-1) } }] } : results.map(textOf).join('\n');
    },
    { record: false },
  );
}
