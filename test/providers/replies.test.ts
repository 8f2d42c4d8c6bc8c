import { userMessage } from 'heddle';
import { events, json } from '../support/provider-server';
import { callsOf, FIND, MODELS, PROTOCOLS, request, resultsFor, said, turnOf, useServer } from './fixtures';

const server = useServer();
const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
const listening = (more = {}) => request({ onDelta() {}, ...more });

describe.each([false, true])('streaming: %s', (streaming) => {
  test.each(MODELS)('%s/%s %j completes a tool loop', async (provider, id, options) => {
    const model = server.model(provider, id, { ...options, streaming });
    const toolCalls = [
      { name: 'find', args: { id: '七😀' } },
      { name: 'find', args: { id: '8' } },
    ];
    server.reply({ reasoning: 'Look it up.', text: '', toolCalls }, 'Both shipped.');
    const messages = [userMessage('Where are they?')];

    const first = await model.generate({ messages, tools: [FIND] });
    const second = await model.generate({ messages: [...messages, turnOf(first), resultsFor(first)], tools: [FIND] });

    expect(callsOf(first)).toMatchObject(toolCalls);
    expect([first.finishReason, second.finishReason, said(second)]).toEqual(['toolCalls', 'stop', 'Both shipped.']);
    expect(second.usage).toEqual({
      inputTokens: 150,
      outputTokens: 20,
      cachedTokens: 100,
      cacheWriteTokens: 0,
      reasoningTokens: 5,
    });
    expect(Boolean(server.last().stream)).toBe(streaming);
  });

  test.each(PROTOCOLS)('%s marks the call that the token limit cut, even if it parses', async (provider, id) => {
    server.reply({
      toolCalls: [
        { name: 'find', args: { id: '1' } },
        { name: 'find', args: { id: '2' } },
      ],
      cut: true,
    });
    const response = await server.model(provider, id, { streaming }).generate(request({ tools: [FIND] }));
    expect(response.finishReason).toBe('length');
    expect(callsOf(response).map(({ args, invalid }) => [args, invalid?.reason])).toEqual([
      [{ id: '1' }, undefined],
      [{}, 'truncated'],
    ]);
  });

  test('Chat Completions returns several choices, and streams only the first', async () => {
    server.reply({ text: 'one', alternatives: ['two', 'three'] });
    const deltas = [];
    const model = server.model('openai', 'gpt-4o', { api: 'chat', streaming });
    const response = await model.generate(request({ numberOfChoices: 3, onDelta: (delta) => deltas.push(delta.text) }));
    expect([said(response), ...response.alternatives.map((parts) => said({ parts }))]).toEqual(['one', 'two', 'three']);
    expect(deltas.join('')).toBe(streaming ? 'one' : '');
  });
});

describe.each(PROTOCOLS)('%s', (provider, id) => {
  test('streams when someone listens, and the deltas add up to the parts', async () => {
    server.reply({
      reasoning: 'Thinking it over',
      text: 'One moment, 请稍等',
      toolCalls: [{ name: 'find', args: { id: '7' } }],
    });
    const sums = new Map();
    const onDelta = (delta) =>
      sums.set(delta.index, { ...delta, text: (sums.get(delta.index)?.text ?? '') + delta.text });
    const response = await server.model(provider, id).generate(request({ tools: [FIND], onDelta }));
    expect([...sums.values()]).toMatchObject([
      { type: 'reasoning', text: 'Thinking it over' },
      { type: 'text', text: 'One moment, 请稍等' },
      { type: 'toolCall', id: callsOf(response)[0].id, name: 'find', text: '{"id":"7"}' },
    ]);
  });

  test.each(['{"id": 7', '[1]', 'null', `${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`])(
    'keeps bad arguments %# out of a call',
    async (args) => {
      const model = server.model(provider, id);
      server.reply({ toolCalls: [{ name: 'find', args }] });
      const response = await model.generate(listening({ tools: [FIND] }));
      expect(callsOf(response)).toMatchObject([{ args: {}, invalid: { reason: 'malformed', text: args } }]);
      await model.generate({ messages: [userMessage('Hi'), turnOf(response), resultsFor(response)], tools: [FIND] });
    },
  );

  test('gives calls without arguments or ids an empty object and ids of their own', async () => {
    server.reply({
      toolCalls: [
        { id: '', name: 'find', args: '' },
        { id: '', name: 'find', args: '' },
      ],
    });
    const calls = callsOf(await server.model(provider, id).generate(listening({ tools: [FIND] })));
    expect(calls.map(({ args, invalid }) => [args, invalid])).toEqual([
      [{}, undefined],
      [{}, undefined],
    ]);
    expect(new Set(['', ...calls.map((call) => call.id)]).size).toBe(3);
  });
});

test.each(PROTOCOLS.slice(0, 2))(
  '%s: a reply that used every token is cut, whatever the server calls it',
  async (provider, id) => {
    server.reply({ toolCalls: [{ name: 'find', args: '' }] });
    const response = await server.model(provider, id).generate(request({ tools: [FIND], maxTokens: 20 }));
    expect([response.finishReason, callsOf(response)[0].invalid?.reason]).toEqual(['length', 'truncated']);
  },
);

describe('the habits of Chat Completions servers', () => {
  const read = (...replies) => {
    server.reply(...replies);
    return server.model('openaiCompatible', 'any').generate(listening());
  };
  const call = (fragment, name, args) => chunk({ tool_calls: [{ ...fragment, function: { name, arguments: args } }] });

  test.each([
    ['share index 0', { index: 0, id: 'a' }, { index: 0, id: 'b' }, { index: 0 }],
    ['have no index', { id: 'a' }, { id: 'b' }, {}],
    ['have neither index nor id', {}, {}, {}],
    ['share index 0 and have no id', { index: 0, id: '' }, { index: 0, id: '' }, { index: 0 }],
    ['share an id', { index: 0, id: 'a' }, { index: 1, id: 'a' }, { index: 1 }],
  ])('parallel calls that %s stay apart', async (_, first, second, rest) => {
    const stream = [
      call(first, 'find', '{"id":"1"}'),
      call(second, 'find', '{"id":'),
      call(rest, undefined, '"2"}'),
      chunk({}, 'stop'),
    ];
    const calls = callsOf(await read(events(stream)));
    expect(calls.map(({ args }) => args)).toEqual([{ id: '1' }, { id: '2' }]);
    expect(calls[0].id).not.toBe(calls[1].id);
  });

  test.each([{ index: 0 }, {}])('a call whose every fragment repeats its name stays one: %j', async (fragment) => {
    const stream = ['', '{"id":', '{"n":1}', '}', ''].map((args) => call(fragment, 'find', args));
    const calls = callsOf(await read(events([...stream, chunk({}, 'stop')])));
    expect(calls.map(({ args }) => args)).toEqual([{ id: { n: 1 } }]);
  });

  test.each([1, 3, 100])('a <think> block in pieces of %i becomes reasoning', async (size) => {
    const pieces = '\n<think>a < b</think>\n\nUse <think> tags.'.match(new RegExp(`.{1,${size}}`, 'gs'));
    const { parts } = await read(events([...pieces.map((content) => chunk({ content })), chunk({}, 'stop')]));
    expect(parts).toEqual([
      { type: 'reasoning', text: 'a < b' },
      { type: 'text', text: 'Use <think> tags.' },
    ]);
  });

  test('a plain reply to a request for a stream is read', async () => {
    expect(said(await read(json({ choices: [{ message: { content: 'Plain' }, finish_reason: 'stop' }] })))).toBe(
      'Plain',
    );
  });

  test('a stream that stays open after its last event is complete', async () => {
    expect(said(await read(events([chunk({ content: 'Done' }, 'stop'), '[DONE]'], 'stall')))).toBe('Done');
  });

  test('a refusal is text with its own finish reason', async () => {
    const response = await read(events([chunk({ refusal: 'I cannot.' }, 'stop')]));
    expect([said(response), response.finishReason]).toEqual(['I cannot.', 'refusal']);
  });

  test("OpenRouter's reasoning details go back whole", async () => {
    const detail = (more) =>
      chunk({ reasoning: more.text, reasoning_details: [{ type: 'reasoning.text', index: 0, ...more }] });
    server.reply(
      events([
        detail({ text: 'a' }),
        detail({ text: 'b' }),
        detail({ signature: 's' }),
        chunk({ content: 'Hi' }, 'stop'),
      ]),
    );
    const model = server.model('openrouter', 'anthropic/claude-sonnet-5');
    const response = await model.generate(listening());
    await model.generate(request({ messages: [userMessage('Hi'), turnOf(response), userMessage('And?')] }));
    expect(server.last().messages[1].reasoning_details).toEqual([
      { type: 'reasoning.text', index: 0, text: 'ab', signature: 's' },
    ]);
  });
});
