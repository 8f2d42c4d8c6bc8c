import {
  Agent,
  assistantMessage,
  Clock,
  compression,
  CompressionError,
  ModelError,
  RunContext,
  Strategy,
  systemMessage,
  textOf,
  tool,
  toolMessage,
  userMessage,
} from 'heddle';
import { FakeClock, mockContext, mockModel, Test } from 'heddle/testing';
import { boot, calling, gate, problemsOf } from '../support/boot';

const isSummaryRequest = ({ lastText }) => lastText.includes('Begin your reply with "Summary:"');
const lines = (messages) => messages.map((message) => `${message.role}: ${textOf(message)}`);
const call = (id) => ({ type: 'toolCall', id, name: 'look', args: {} });
const result = (id, text = `found ${id}`) => ({ type: 'toolResult', id, name: 'look', text, isError: false });
const turns = (count) =>
  Array.from({ length: count }, (_, n) => [userMessage(`q${n}`), assistantMessage(`a${n}`)]).flat();
const SUMMARY = 'user: A summary of the conversation up to here:\n';
const tokens = ({ messages }) => messages.reduce((sum, message) => sum + textOf(message).length / 4, 0);

/** Summarises by listing the questions and answers that it was shown. */
const lister = () => mockModel(({ lastText }) => `Summary: ${lastText.match(/\b[qa]\d+\b/g).join(' ')}`);

async function compressed(history, strategy, model = lister()) {
  const ctx = mockContext({ model, history });
  await ctx.history.compress(strategy);
  return ctx.history.messages;
}

describe('strategies', () => {
  test.each([
    ['wholeHistory', compression.wholeHistory(), ['user: q0', `${SUMMARY}q0 a0 q1 a1 q2 a2`]],
    ['lastMessages', compression.lastMessages(2), ['user: q0', `${SUMMARY}q2 a2`]],
    ['chunked', compression.chunked(4), ['user: q0', `${SUMMARY}q0 a0 q1 a1\n\nq2 a2`]],
    [
      'olderTurns',
      compression.olderTurns({ keep: 2 }),
      ['user: q0', `${SUMMARY}q0 a0 q1 a1`, 'user: q2', 'assistant: a2'],
    ],
    ['facts', compression.facts({ pets: 'Pets' }), ['user: q0', `${SUMMARY}Facts about pets:\nq0 a0 q1 a1 q2 a2`]],
    ['window', compression.window(2), ['user: q2', 'assistant: a2']],
    ['a function', (messages) => messages.slice(-2), ['user: q2', 'assistant: a2']],
  ])('%s keeps the system message', async (_, strategy, expected) => {
    expect(lines(await compressed([systemMessage('rules'), ...turns(3)], strategy))).toEqual([
      'system: rules',
      ...expected,
    ]);
  });

  test('since summarises from a time on', async () => {
    const history = turns(3).map((message, index) => ({ ...message, at: index * 1000 }));
    expect(lines(await compressed(history, compression.since(new Date(3000))))).toEqual([
      'user: q0',
      `${SUMMARY}a1 q2 a2`,
    ]);
  });

  test('a question that has had no reply stays last', async () => {
    const messages = await compressed([...turns(2), userMessage('q9')], compression.wholeHistory());
    expect(lines(messages)).toEqual(['user: q0', `${SUMMARY}q0 a0 q1 a1`, 'user: q9']);
  });

  test('the latest calls and their results stay as they are, with the request that led to them', async () => {
    const history = [...turns(2), userMessage('q9'), assistantMessage(call('1')), toolMessage(result('1'))];
    expect(lines(await compressed(history, compression.window(1)))).toEqual([
      'user: q9',
      'assistant: ',
      'tool: found 1',
    ]);
  });

  test.each([
    ['a result whose call was cut', (messages) => messages.slice(2)],
    ['a call whose result was filtered out', (messages) => messages.filter(({ role }) => role !== 'tool')],
  ])('%s goes too, with its reasoning', async (_, strategy) => {
    const thought = { type: 'reasoning', text: 'hm' };
    const history = [
      userMessage('q'),
      assistantMessage(thought, call('1')),
      toolMessage(result('1')),
      assistantMessage('a'),
    ];
    const messages = await compressed(history, strategy);
    expect(messages.map(({ role }) => role)).toEqual(['user', 'assistant']);
    expect(messages[1].parts).toEqual([{ type: 'text', text: 'a' }]);
  });

  test('reasoning stays or goes with the part that it precedes', async () => {
    const [one, two] = ['one', 'two'].map((text) => ({ type: 'reasoning', text }));
    const turn = assistantMessage(one, 'so', two, call('1'));
    const history = [userMessage('q'), turn, toolMessage(result('1')), assistantMessage('a')];
    const without = (type) => (messages) =>
      messages.map((m) => ({ ...m, parts: m.parts.filter((part) => part.type !== type) }));
    expect((await compressed(history, without('toolCall')))[1].parts).toEqual(turn.parts.slice(0, 2));
    expect((await compressed(history, without('reasoning')))[1].parts).toEqual(turn.parts);
  });

  test('a message that arrives while the summary is being written is kept', async () => {
    const { opened, open } = gate();
    const ctx = mockContext({ model: mockModel(() => opened.then(() => 'Summary: s')), history: turns(2) });
    const compressing = ctx.history.compress();
    ctx.history.append(userMessage('late'));
    open();
    await compressing;
    expect(lines(ctx.history.messages)).toEqual(['user: q0', `${SUMMARY}s`, 'user: late']);
  });

  test('bad arguments are refused by name', async () => {
    expect(() => compression.window(0)).toThrow(/compression.window takes a whole number/);
    expect(() => compression.since(new Date('soon'))).toThrow(/valid Date/);
    await expect(compressed(turns(2), () => undefined)).rejects.toThrow(/must return an array of messages/);
    @Agent({ compression: { threshold: 80, strategy: 'window' } })
    class Chat {}
    expect(await problemsOf({ agents: [Chat] }, { model: mockModel() })).toEqual([
      expect.stringContaining('"compression.strategy" is not a strategy'),
      expect.stringContaining('"compression.threshold" is 80'),
    ]);
  });
});

describe('the summariser', () => {
  const work = Array.from({ length: 200 }, (_, n) => [
    assistantMessage(call(`${n}`)),
    toolMessage(result(`${n}`, `a${n} ${'x'.repeat(200)}`)),
  ]);
  const long = [systemMessage('You are a pirate'), userMessage('q0'), ...work.flat(), assistantMessage('a200')];

  test('has its own instructions, no tools, and flat pieces that fit the model', async () => {
    const model = mockModel(() => 'Summary: s', { contextLength: 2000 });
    await compressed(long, compression.wholeHistory(), model);
    for (const request of model.requests) {
      expect(request.messages.map(({ role }) => role)).toEqual(['system', 'user']);
      expect(request.tools).toEqual([]);
      expect(JSON.stringify(request.messages)).not.toContain('pirate');
      expect(tokens(request)).toBeLessThan(1400);
    }
    expect(new Set(model.requests.flatMap(({ lastText }) => lastText.match(/\ba\d+\b/g))).size).toBe(201);
  });

  test('halves its pieces when a model of unknown length overflows', async () => {
    const model = mockModel((request) =>
      tokens(request) > 2000 ? new ModelError('contextOverflow', 'Too long') : 'Summary: s',
    );
    expect(lines(await compressed(long, compression.wholeHistory(), model)).at(-1)).toBe(`${SUMMARY}s`);
  });

  test.each([
    ['carries on with the task', 'Next I will open the file.'],
    ['calls a tool', calling('look')],
    ['is only a heading', 'Summary:'],
    ['is cut off', { text: 'Summary: the user', finishReason: 'length' }],
  ])('a reply that %s is rejected, and the history stays', async (_, reply) => {
    const ctx = mockContext({ model: mockModel([reply, reply]), history: turns(3) });
    await expect(ctx.history.compress()).rejects.toThrow(CompressionError);
    expect(ctx.history.messages).toHaveLength(6);
  });

  test('is asked once more after a reply that is no summary', async () => {
    const messages = await compressed(turns(2), compression.wholeHistory(), mockModel(['Sure!', '**Summary:** s']));
    expect(lines(messages).at(-1)).toBe(`${SUMMARY}s`);
  });
});

describe('automatic compression', () => {
  /** An agent that reads 30 pages of 250 tokens, on a model that refuses more than `limit`. */
  async function reader({
    limit = 2000,
    contextLength,
    settings,
    pageLength = 1000,
    summary = 'Summary: pages were read',
  }) {
    let pages = 0;
    const read = tool({ name: 'read', execute: () => `page ${++pages} `.padEnd(pageLength, '.') });
    @Agent({ systemPrompt: 'rules', tools: [read], maxIterations: 31, compression: settings })
    class Reader {}
    let refused = 0;
    const respond = (request) => {
      if (tokens(request) > limit && ++refused) return new ModelError('contextOverflow', 'Too long.');
      if (isSummaryRequest(request)) return summary;
      return request.lastText.startsWith('page 30 ') ? 'Read.' : calling('read');
    };
    const model = mockModel(respond, { contextLength });
    const app = await boot({ agents: [Reader] }, { model });
    const output = await app
      .agent(Reader)
      .run('Read it all', { sessionId: 's' })
      .catch((error) => error);
    return { app, output, refused, pages, requests: model.requests };
  }

  test('keeps a long run under the context length, with its task, and counts towards no limit', async () => {
    const { app, output, refused, pages, requests } = await reader({ contextLength: 2000 });
    expect({ output, refused, pages }).toEqual({ output: 'Read.', refused: 0, pages: 30 });
    expect(lines(requests.at(-1).messages).slice(0, 3)).toEqual([
      'system: rules',
      'user: Read it all',
      `${SUMMARY}pages were read`,
    ]);
    expect(requests.filter(isSummaryRequest).length).toBeLessThan(15);
    expect((await app.conversation('s')).length).toBeLessThan(16);
    expect(await app.transcript('s')).toHaveLength(62);
  });

  test('recovers from an overflow when the length is unknown', async () => {
    const { output, refused, pages } = await reader({});
    expect({ output, pages }).toEqual({ output: 'Read.', pages: 30 });
    expect(refused).toBeGreaterThan(0);
  });

  test('can be a window, which asks no model', async () => {
    const { output, requests } = await reader({ contextLength: 2000, settings: { strategy: compression.window(100) } });
    expect(output).toBe('Read.');
    expect(requests).toHaveLength(31);
  });

  test('can be turned off', async () => {
    const { output, requests } = await reader({ contextLength: 2000, settings: false });
    expect(output).toMatchObject({ reason: 'contextOverflow', message: 'Too long.' });
    expect(requests.filter(isSummaryRequest)).toEqual([]);
  });

  test.each([2000, undefined])(
    'a newest result that cannot fit fails clearly (contextLength %s)',
    async (contextLength) => {
      const { output, pages } = await reader({ contextLength, pageLength: 20_000 });
      expect(output).toMatchObject({
        reason: 'contextOverflow',
        message: expect.stringMatching(/Reader's.*maxResultLength/),
      });
      expect(pages).toBe(1);
    },
  );

  test('a summary that fails ends the run only once the request cannot do without', async () => {
    const { output, pages } = await reader({ contextLength: 2000, summary: 'No.' });
    expect(output).toBeInstanceOf(CompressionError);
    expect(pages).toBe(8);
  });

  test('goes by the usage that the provider reports, across the runs of a session', async () => {
    @Agent()
    class Chat {}
    const replies = ['a0', { text: 'a1', usage: { inputTokens: 1990 } }, 'Summary: s', 'a2'];
    const app = await Test.createTestingModule({ agents: [Chat] })
      .overrideProvider(Clock)
      .useValue(new FakeClock())
      .overrideModel(mockModel(replies, { contextLength: 2000 }))
      .compile();
    for (const n of [0, 1]) await app.agent(Chat).run(`q${n}`, { sessionId: 's' });
    expect(await app.agent(Chat).run('q2'.padEnd(100), { sessionId: 's' })).toBe('a2');
    expect(app.eventsOf('historyCompressed')).toMatchObject([{ before: 4, automatic: true }]);
  });

  test('a request that only reads the conversation shortens a copy', async () => {
    const small = mockModel((request) => (isSummaryRequest(request) ? 'Summary: s' : 'calm'), { contextLength: 500 });
    @Agent()
    class Judge {
      @Strategy()
      async judge(_, ctx: RunContext) {
        for (const message of turns(200)) ctx.history.append(message);
        const { text } = await ctx.requestLLM('Mood?', { history: 'read', model: small });
        return `${text} ${ctx.history.messages.length}`;
      }
    }
    const app = await boot({ agents: [Judge] }, { model: small });
    expect(await app.agent(Judge).run('', { sessionId: 's' })).toBe('calm 400');
    expect(small.requests.at(-1).messages.length).toBeLessThan(40);
    expect(await app.conversation('s')).toHaveLength(400);
  });
});
