import { Agent, budget, guardrails, handoff, LLMDescription, type RunContext, Strategy, textOf, tool } from 'heddle';
import { crashTest, mockModel, Test } from 'heddle/testing';
import { PROTOCOLS, useServer } from '../providers/fixtures';
import { boot, calling, collect, problemsOf } from '../support/boot';

const server = useServer();
const refunds = [];
const refund = tool({ name: 'refund', approval: true, execute: () => refunds.push('refund') });
beforeEach(() => refunds.splice(0));

@Agent({ systemPrompt: 'You bill.', tools: [refund], features: [handoff(() => [Triage, Echo])] })
@LLMDescription('Invoices and refunds')
class Billing {}

@Agent()
class Echo {
  @Strategy() echo(input: string, ctx: RunContext) {
    return `${input} (${ctx.history.messages.length} messages)`;
  }
}

@Agent({ systemPrompt: 'You sort.', features: [handoff(() => [Billing, Echo])] })
class Triage {}

const agents = [Triage, Billing, Echo];
const isBilling = ({ messages }) => textOf(messages[0]) === 'You bill.';

test.each(PROTOCOLS)(
  'on %s the other agent answers on the same history, and the first takes the next message',
  async (provider, id) => {
    const app = await boot({ agents }, { model: server.model(provider, id) });
    server.reply(
      { reasoning: 'Billing.', ...calling('transfer_to_Billing') },
      { reasoning: 'Hm.', text: 'Refunded' },
      'Bye',
    );
    const events = await collect(app.agent(Triage).stream('Charged twice', { sessionId: 's' }));
    expect(new Set(events.filter(({ type }) => type === 'textDelta').map(({ agent }) => agent))).toEqual(
      new Set(['Billing']),
    );
    expect(events.at(-2)).toMatchObject({ type: 'agentCompleted', output: 'Refunded' });
    expect(await app.agent(Triage).run('Thanks', { sessionId: 's' })).toBe('Bye');

    const [first, second, third] = server.requests.map(({ body }) => JSON.stringify(body));
    expect(first).toContain('Invoices and refunds');
    expect(second.match(/You \w+\.|Charged twice/g).sort()).toEqual(['Charged twice', 'You bill.']);
    expect(third.match(/You \w+\.|Refunded/g).sort()).toEqual(['Refunded', 'You sort.']);
  },
);

test('approvals apply after a handoff, and the run survives a crash anywhere', async () => {
  const asked = new Set();
  const report = await crashTest(() => {
    refunds.splice(0);
    const model = mockModel((request) => {
      if (!isBilling(request)) return calling('transfer_to_Billing');
      return request.lastText.startsWith('Transferred') ? calling('refund') : 'Refunded';
    });
    const more = [budget({ tokens: 1e6, timeMs: 60_000 }), guardrails({ input: [() => {}], output: [() => {}] })];
    return {
      create: ({ store, features }) =>
        Test.createTestingModule({ agents }, { model, store, features: [...features, ...more] }).compile(),
      agent: Triage,
      input: 'Charged twice',
      answer: ({ toolName }) => (asked.add(toolName), { approved: true }),
      effects: () => refunds,
    };
  });
  expect([report.output, [...asked]]).toEqual(['Refunded', ['refund']]);
});

test('two agents that pass a conversation back and forth are told to answer', async () => {
  const model = mockModel((request) => calling(isBilling(request) ? 'transfer_to_Triage' : 'transfer_to_Billing'));
  model.when('which is the limit', 'All right');
  expect(await (await boot({ agents }, { model })).agent(Triage).run('Help')).toBe('All right');
  expect(model.requests).toHaveLength(7);
});

test('of two transfers the first counts, and a functional agent gets the original input', async () => {
  const model = mockModel([
    { toolCalls: [{ name: 'transfer_to_Billing' }, { name: 'transfer_to_Echo' }] },
    calling('transfer_to_Echo'),
  ]);
  expect(await (await boot({ agents }, { model })).agent(Triage).run('Help')).toBe('Help (5 messages)');
  expect(model.requests[1].messages.at(-1).parts).toMatchObject([{ isError: false }, { isError: true }]);
});

test('a transfer that a guardrail blocks does not happen', async () => {
  const model = mockModel([calling('transfer_to_Billing'), 'I will do it myself']);
  const features = [guardrails({ toolCall: [() => ({ block: 'closed' })] })];
  expect(await (await boot({ agents }, { model, features })).agent(Triage).run('Help')).toBe('I will do it myself');
  expect(model.requests.map(isBilling)).toEqual([false, false]);
});

test('mistakes are in the startup report', async () => {
  @Agent({ output: Number })
  class Counter {}
  @Agent({ features: [handoff(() => [Billing, Counter])] })
  class Lost {}
  @Agent({ features: [handoff(() => [Lost])] })
  class Coded extends Echo {}
  expect(await problemsOf({ agents: [Lost, Counter, Coded] }, { model: mockModel() })).toEqual([
    expect.stringContaining('Billing, which is no agent of this app'),
    expect.stringContaining('Counter, which has "input" or "output"'),
    expect.stringContaining('Coded: it has handoff(), which is for the basic loop'),
  ]);
  expect(() => handoff(Billing as never)).toThrow('handoff(() => [Billing])');
});
