import { Agent, chat, compression, Edge, FINISH, Node, nodes, onText, onToolCalls, reAct, systemMessage } from 'heddle';
import { mockModel } from 'heddle/testing';
import { z } from 'zod';
import { calling, collect } from '../support/boot';
import { answerAll, only, Shop, start, texts, Till, toolsOf } from './support';

function alone(work, model = mockModel(), options = {}) {
  @Agent({ tools: [Shop, Till] })
  class Alone extends only(work) {}
  return start(Alone, { model, ...options });
}

const find = calling('find', { id: '1' });

test('requestLLM can name the one tool to call, and requestStructured gives a checked value', async () => {
  const model = mockModel([find, { json: { n: 'x' } }, { json: { n: 2 } }]);
  await (await alone(nodes.requestLLM({ toolChoice: { name: 'find' } }), model)).agent.run('q');
  expect(model.requests[0].toolChoice).toEqual({ name: 'find' });
  expect(await (await alone(nodes.requestStructured(z.object({ n: z.number() })), model)).agent.run('q')).toEqual({
    n: 2,
  });
});

test('ask waits for a person, and callTool for approval', async () => {
  const asking = await (await alone(nodes.ask((name) => `How old is ${name}?`, Number))).agent.start('Ada');
  expect((await asking.outcome()).pending[0].question).toBe('How old is Ada?');
  expect((await answerAll(asking, 36)).output).toBe(36);
  const refunding = await (await alone(nodes.callTool('refund'))).agent.start({ id: '4' });
  expect((await answerAll(refunding, { approved: true })).output).toMatchObject([
    { text: 'refunded 4', isError: false },
  ]);
});

test('agent runs another agent', async () => {
  @Agent()
  class Helper {}
  expect(await (await alone(nodes.agent(Helper), mockModel(['helped']), { agents: [Helper] })).agent.run('q')).toBe(
    'helped',
  );
});

test('moderate gives the finding with its input', async () => {
  const moderator = { moderate: async (text) => ({ flagged: text === 'rude', categories: [] }) };
  expect(await (await alone(nodes.moderate(moderator))).agent.run('rude')).toEqual({
    flagged: true,
    categories: [],
    input: 'rude',
  });
});

test('a judge reads the conversation as data, under its own instructions and with no tools', async () => {
  @Agent({ systemPrompt: 'Sell.', tools: [Shop] })
  class Seller {
    @Node({ start: true }) @Edge('judge', onText()) ask = nodes.requestLLM();
    @Node() @Edge(FINISH) judge = nodes.judge('It is polite');
  }
  const model = mockModel(['Buy it', { json: { passed: false, feedback: 'Say please' } }]);
  expect(await (await start(Seller, { model })).agent.run('Hi')).toEqual({
    passed: false,
    feedback: 'Say please',
    input: 'Buy it',
  });
  expect(model.requests[1].tools).toEqual([]);
  expect(texts(model.requests[1].messages)).toEqual([
    expect.stringMatching(/^You judge/),
    expect.stringMatching(/"Hi"[^]*It is polite/),
  ]);
});

test('appendToPrompt and compressHistory hand tool results on, and the next request is whole', async () => {
  @Agent({ tools: [Shop] })
  class Brief {
    @Node({ start: true }) @Edge('run', onToolCalls()) ask = nodes.requestLLM();
    @Node() @Edge('shorten') run = nodes.executeTools();
    @Node() @Edge('note') shorten = nodes.compressHistory(compression.window(2));
    @Node() @Edge('send') note = nodes.appendToPrompt((results) => systemMessage(`${results.length} result`));
    @Node() @Edge('run', onToolCalls()) @Edge(FINISH, onText()) send = nodes.sendToolResults();
  }
  const model = mockModel([find, find, find, 'done']);
  const { app, agent } = await start(Brief, { model });
  expect(await agent.run('q')).toBe('done');
  expect(texts(model.requests[3].messages).slice(-2)).toEqual(['order 1', '1 result']);
  expect(app.eventsOf('historyCompressed').length).toBeGreaterThan(0);
});

test('choose keeps only the selected reply, whose calls can then run, and a person may select', async () => {
  @Agent({ tools: [Shop], idempotent: true })
  class Chooser {
    @Node({ start: true }) @Edge('run', onToolCalls()) ask = nodes.choose((_choices, ctx) => ctx.ask('Which?', Number));
    @Node() @Edge('send') run = nodes.executeTools();
    @Node() @Edge(FINISH, onText()) send = nodes.choose((choices) => choices.length - 1, { numberOfChoices: 3 });
  }
  const model = mockModel(['no', find, 'a', 'b', 'c']);
  const { app, agent } = await start(Chooser, { model });
  expect((await answerAll(await agent.start('q', { sessionId: 's' }), 1)).output).toBe('c');
  expect(toolsOf(model.requests[0])).toEqual(['find']);
  expect(texts(await app.conversation('s'))).toEqual(['q', '', 'order 1', 'c']);
});

describe('reAct', () => {
  test.each([
    [1, 'RARARARARA'],
    [3, 'RARAAARA'],
  ])('with an interval of %i reasons and acts as %s', async (reasoningInterval, expected) => {
    @Agent({ tools: [Shop], strategy: reAct({ reasoningInterval }) })
    class Thinker {}
    let rounds = 0;
    const model = mockModel(({ toolChoice }) =>
      toolChoice === 'none' ? 'Hmm' : rounds++ < 4 ? { text: '', ...find } : 'Answer',
    );
    const events = await collect((await start(Thinker, { model })).agent.stream('q'));
    expect(model.requests.map(({ toolChoice }) => (toolChoice === 'none' ? 'R' : 'A')).join('')).toBe(expected);
    expect(model.requests.every(({ messages }) => messages.at(-1).role !== 'assistant')).toBe(true);
    expect(events.flatMap((event) => (event.type === 'textDelta' ? event.text : []))).toEqual(['Answer']);
  });

  test('runs calls that come with text, resumes after approval and gives a typed output', async () => {
    @Agent({ tools: [Till], strategy: reAct(), output: z.object({ ok: z.boolean() }) })
    class Thinker {}
    const model = mockModel([
      'Hmm',
      { text: 'Now', ...calling('refund', { id: '1' }) },
      'Hmm',
      'Done',
      { json: { ok: true } },
    ]);
    const run = await (await start(Thinker, { model })).agent.start('q');
    expect((await answerAll(run, { approved: true })).output).toEqual({ ok: true });
  });

  test('refuses an interval below 1', () =>
    expect(() => reAct({ reasoningInterval: 0 })).toThrow('"reasoningInterval" is 0'));
});

describe('chat', () => {
  @Agent({ tools: [Shop], strategy: chat(), maxIterations: 5 })
  class Chatter {}

  test('reminds the model until it calls a tool, and then ends on text', async () => {
    const model = mockModel(['Hello', find, { text: 'More', ...find }, 'Bye']);
    expect(await (await start(Chatter, { model })).agent.run('q')).toBe('Bye');
    expect(model.requests[1].lastText).toMatch('Call one of your tools: find, __exit__');
    await expect((await start(Chatter, { model: mockModel(() => 'No') })).agent.run('q')).rejects.toThrow(
      'within 5 model requests',
    );
  });

  test('ends on __exit__, after the calls beside it', async () => {
    const { app, agent } = await start(Chatter, {
      model: mockModel([{ toolCalls: [{ name: '__exit__' }, ...find.toolCalls] }]),
    });
    expect(await agent.run('q')).toBe('Chat finished');
    expect(app.get(Shop).calls).toEqual(['find 1']);
  });
});
