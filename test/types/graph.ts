import {
  Agent,
  AgentOf,
  Edge,
  FINISH,
  InterruptedError,
  Node,
  nodes,
  onInstanceOf,
  onText,
  onToolCall,
  onToolCalls,
  onToolFailure,
  onToolSuccess,
  RejectedError,
  RunContext,
  Subgraph,
  SubgraphOf,
  type ToolResult,
  type Judgement,
} from 'heddle';

type Ticket = { kind: 'refund'; cents: number } | { kind: 'question'; text: string };

class Invoice {
  total = 0;
}

class Declined extends Error {
  code = 402;
}

@Agent()
export class Edges {
  @Node({ start: true })
  @Edge('runTools', onToolCall('find', (args) => args.id === 7))
  @Edge('runTools', onToolCalls())
  @Edge(FINISH, onText((text) => text.length > 0))
  @Edge(FINISH, { map: (reply, ctx, question) => `${ctx.runId} ${question.trim()} ${reply.text}` })
  // @ts-expect-error a reply is not the agent's output
  @Edge(FINISH)
  // @ts-expect-error text is not a list of calls
  @Edge('runTools', onText())
  ask(question: string, ctx: RunContext) {
    return ctx.requestLLM(question);
  }

  @Node()
  @Edge('send', onToolSuccess())
  @Edge('send', onToolFailure((result) => result.name === 'find'))
  @Edge('classify', { map: (results) => results.map((result) => result.text).join() })
  // @ts-expect-error results are not a reply
  @Edge('classify', onText())
  runTools = nodes.executeTools();

  @Node()
  send = nodes.sendToolResults();

  @Node()
  @Edge('refund', { when: (ticket) => ticket.kind === 'refund' })
  @Edge('ask', { when: (ticket) => ticket.kind === 'question', map: (ticket) => ticket.text })
  @Edge('refund', { when: async () => true, map: async () => ({ kind: 'refund', cents: 1 }) as const })
  @Edge('refund', { map: () => ({ kind: 'refund', cents: 1 }) })
  @Edge('refund', { map: (ticket) => ({ kind: 'refund', cents: ticket.kind.length }) })
  @Edge('tag', { map: (ticket) => ({ tags: [ticket.kind, 'new'] }) })
  @Edge('tag', { map: () => ({ tags: ['new'] }) })
  @Edge('pair', { map: async (ticket) => [ticket.kind, { level: 2 }] })
  @Edge('mode', { map: () => 'fast' })
  // @ts-expect-error no such mode
  @Edge('mode', { map: () => 'quick' })
  // @ts-expect-error no such node
  @Edge('refnud')
  // @ts-expect-error a ticket is not a string
  @Edge('ask')
  // @ts-expect-error the condition does not narrow a ticket to a refund
  @Edge('refund', { when: (ticket) => ticket.kind.length > 6 })
  // @ts-expect-error the map gives a number
  @Edge('ask', { map: () => 7 })
  // @ts-expect-error a field is not a node
  @Edge('limit')
  classify(text: string): Ticket {
    return { kind: 'question', text };
  }

  limit = 3;

  @Node()
  pair(_pair: [string, { level: 1 | 2 }]) {}

  @Node()
  mode(_mode: 'fast' | 'slow') {}

  @Node()
  tag({ tags }: { tags: string[] }) {
    return tags.length;
  }

  @Node()
  @Edge('bill', onInstanceOf(Invoice))
  @Edge('apologise', { catch: Declined, when: (error) => error.code === 402 })
  @Edge(FINISH, { catch: InterruptedError, map: (error, _ctx, ticket) => `${error.where} ${ticket.cents}` })
  // @ts-expect-error an error is not an invoice
  @Edge('bill', { catch: Declined })
  // @ts-expect-error a date is not an invoice
  @Edge('bill', onInstanceOf(Date))
  refund(ticket: { kind: 'refund'; cents: number }): Invoice | Date {
    return new Date(ticket.cents);
  }

  @Node()
  bill(invoice: Invoice) {
    return invoice.total;
  }

  @Node()
  @Edge('nothing')
  apologise(error: Declined) {
    return error.code;
  }

  @Node()
  @Edge('nothing')
  nothing() {}

  // @ts-expect-error the agent's input is a string
  @Node({ start: true })
  count(n: number) {
    return n;
  }

  // @ts-expect-error a number is not a node
  @Node()
  size = 4;
}

@Subgraph({ tools: { selectFor: (topic) => topic.trim() } })
class Measure extends SubgraphOf<string, number> {
  @Node({ start: true })
  @Edge(FINISH)
  // @ts-expect-error the subgraph's output is a number
  @Edge(FINISH, { map: (length) => `${length}` })
  measure(text: string) {
    return text.length;
  }
}

@Agent()
export class Composed extends AgentOf<string[], number> {
  @Node({ start: true })
  @Edge(FINISH)
  each = nodes.forEach(nodes.subgraph(Measure)).fold(0, (sum, length) => sum + length);

  @Node()
  @Edge(FINISH, { map: ([length, text]) => length + text.trim().length })
  both = nodes.parallel([nodes.subgraph(Measure), async (text: string) => text]);

  @Node()
  @Edge(FINISH)
  // @ts-expect-error the branches take strings
  @Edge('both')
  longest = nodes.parallel([nodes.subgraph(Measure), (text: string) => text.length]).best((length) => length);

  @Node()
  @Edge(FINISH, { map: (invoice) => invoice.total })
  @Edge('check')
  draft = nodes.task((order: string) => `Bill ${order}`, { output: Invoice });

  @Node()
  @Edge('settle', { when: (verdict) => verdict.passed })
  @Edge('draft', { map: (verdict) => verdict.feedback })
  check = nodes.verify((invoice: Invoice) => `Check ${invoice.total}`);

  @Node()
  settle(verdict: Judgement<Invoice>) {
    return verdict.input.total;
  }

  @Node()
  @Edge('both')
  @Edge('both', { catch: RejectedError, map: (error) => error.feedback })
  polish = nodes.retryWithFeedback(
    nodes.task((topic) => `Write about ${topic.trim()}`),
    { check: nodes.judge('It rhymes') },
  );

  @Node()
  @Edge(FINISH)
  measured = nodes.retryWithFeedback(nodes.subgraph(Measure), { check: (length) => ({ passed: length > 3 }) });

  @Node()
  @Edge('headline')
  headline = nodes.parallel([nodes.task((text) => text.trim()), nodes.appendToPrompt('Hi')]).select(Boolean);

  @Node()
  @Edge('choose')
  note = nodes.appendToPrompt<ToolResult[]>('Be brief.');

  @Node()
  @Edge('both', onText())
  choose = nodes.choose((choices) => choices.findIndex((choice) => choice.text.length < 10));

  @Node()
  @Edge(FINISH)
  @Edge('name')
  age = nodes.ask('How old?', Number);

  @Node()
  @Edge('both')
  name = nodes.ask((age: number) => `Who is ${age}?`);
}
