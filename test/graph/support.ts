import { Edge, FINISH, Injectable, Node, textOf, Tool } from 'heddle';
import { Test } from 'heddle/testing';

const open = [];
afterEach(() => Promise.all(open.splice(0).map((app) => app.close({ timeoutMs: 0 }))));

@Injectable()
export class Shop {
  readonly calls = [];

  @Tool()
  find(id: string) {
    this.calls.push(`find ${id}`);
    if (id === 'bad') throw new Error('No such order');
    return `order ${id}`;
  }
}

@Injectable()
export class Till {
  readonly refunds = [];

  @Tool({ approval: true })
  refund(id: string) {
    this.refunds.push(id);
    return `refunded ${id}`;
  }
}

/** Starts an app with one agent, the shop and the till. */
export async function start(type, { providers = [], agents = [], override = (builder) => builder, ...options } = {}) {
  const metadata = { providers: [Shop, Till, ...providers], agents: [type, ...agents] };
  const app = await override(Test.createTestingModule(metadata, options)).compile();
  open.push(app);
  return { app, agent: app.agent(type) };
}

/** A base class whose graph is this one node. */
export function only(work, options = {}) {
  class Only {
    @Node({ start: true, ...options })
    @Edge(FINISH)
    work = work;
  }
  return Only;
}

export const texts = (messages) => messages.map(textOf);
export const toolsOf = (request) => request.tools.map(({ name }) => name);

export async function until(condition) {
  while (!condition()) await new Promise((resolve) => setImmediate(resolve));
}

/** Answers everything that the run waits for, and gives its next outcome. */
export async function answerAll(run, answer) {
  const { pending } = await run.outcome();
  for (const { id } of pending) await run.answer(id, answer);
  return run.outcome();
}
