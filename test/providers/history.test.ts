import fc from 'fast-check';
import { assistantMessage, audio, file, image, type Message, systemMessage, userMessage } from 'heddle';
import { FIND, MODELS, PROTOCOLS, request, resultsFor, turnOf, useServer } from './fixtures';

const server = useServer();
const PNG = image({ data: 'aGk=', mediaType: 'image/png' });
const PDF = file({ data: 'aGk=', mediaType: 'application/pdf' });
const question = userMessage('Where is order 7?');
const wire = () => JSON.stringify(server.last());

async function exchange(model, messages: Message[], reply = {}) {
  server.reply({ reasoning: 'Private thoughts', toolCalls: [{ name: 'find', args: { id: '7' } }], ...reply });
  const response = await model.generate({ messages, tools: [FIND] });
  return [...messages, turnOf(response), resultsFor(response)];
}

describe('any history becomes a valid request', () => {
  const id = fc.constantFrom('a', 'b', '', 'functions.find:0', 'x'.repeat(43), 'y'.repeat(200), 'abcdefghi');
  const text = fc.constantFrom('', ' \n', 'words', 'half \ud83d', '\\ud83d "quoted"');
  const name = fc.constantFrom('find', 'no such.tool', '', '9'.repeat(80));
  const media = fc.constantFrom(
    PNG,
    PDF,
    image('https://example.com/a.png'),
    image({ data: 'aGk=', mediaType: 'image/tiff' }),
    audio({ data: 'aGk=', mediaType: 'audio/wav' }),
    file('https://example.com/a.pdf'),
    file({ data: 'aGk=', mediaType: 'text/csv' }),
  );
  const opaque = fc.constantFrom(undefined, {
    provider: 'other',
    model: 'other',
    data: { signature: 'foreign', id: 'fc_1_1' },
  });
  const part = fc.oneof(
    fc.record({ type: fc.constantFrom('text', 'reasoning'), text, opaque }),
    fc.record({ type: fc.constant('toolCall'), id, name, args: fc.record({ id: text }), opaque }),
    fc.record({
      type: fc.constant('toolResult'),
      id,
      name,
      text,
      isError: fc.boolean(),
      media: fc.array(media, { maxLength: 2 }),
    }),
    media,
  );
  const message = fc.record({
    role: fc.constantFrom('system', 'user', 'assistant', 'tool'),
    parts: fc.array(part, { maxLength: 4 }),
  });
  const settings = fc.record(
    {
      tools: fc.constantFrom([], [FIND]),
      toolChoice: fc.constantFrom('auto', 'none', 'required', { name: 'find' }),
      temperature: fc.constantFrom(0, 1.7),
      topP: fc.constant(0.9),
      maxTokens: fc.constantFrom(5, 3000),
      reasoningEffort: fc.constantFrom('none', 'minimal', 'high', 'max'),
      output: fc.constant({ name: 'An order', schema: FIND.parameters }),
    },
    { requiredKeys: ['tools'] },
  );

  test.each(MODELS)('%s/%s %j', async (provider, modelId, options) => {
    const model = server.model(provider, modelId, options);
    // Real turns, with real signatures, are shuffled and thinned out among the made-up ones.
    const real = await exchange(model, await exchange(model, [question], { text: 'Looking.' }));
    const thinned = fc
      .constantFrom(...real)
      .chain((turn) => fc.subarray([...turn.parts]).map((parts) => ({ ...turn, parts })));
    const history = fc.array(fc.oneof(message, fc.constantFrom(...real), thinned), { maxLength: 8 });

    await fc.assert(
      fc.asyncProperty(fc.nat(real.length), history, settings, async (kept, rest, more) => {
        const messages = [...real.slice(0, kept), ...rest] as Message[];
        await model
          .generate({ ...more, messages })
          .catch((error) => expect(error.message).toContain('cannot take this'));
        expect(server.refusals.splice(0)).toEqual([]);
      }),
      { seed: 7, numRuns: Number(process.env.HEDDLE_RUNS ?? 40) },
    );
  });

  test('a conversation can move through every provider', async () => {
    let messages = [systemMessage('Be brief.'), question];
    for (const [provider, id, options] of [...MODELS, ...MODELS])
      messages = await exchange(server.model(provider, id, options), messages);
    expect(wire().match(/shipped/g)).toHaveLength(2 * MODELS.length - 1);
  });
});

describe('repairs lose nothing', () => {
  const call = (id, order) => ({ type: 'toolCall' as const, id, name: 'find', args: { id: order } });

  test('results that were split, late or missing follow their calls in call order', async () => {
    const [a, b, c] = [call('a', '1'), call('b', '2'), call('c', '3')];
    const answer = (part, text) => resultsFor({ parts: [part] }, { text });
    const messages = [
      question,
      assistantMessage(a, b, c),
      answer(b, 'B'),
      userMessage('Hurry'),
      answer(a, 'A'),
      answer(call('z', ''), 'Z'),
    ];
    await server.model('openai', 'gpt-4o', { api: 'chat' }).generate({ messages, tools: [FIND] });
    expect(
      server
        .last()
        .messages.slice(2)
        .map(({ content }) => content),
    ).toEqual(['A', 'B', 'No result was recorded for this call.', expect.stringMatching(/\nZ$/), 'Hurry']);
  });

  test('a rewritten id stays the same in later requests', async () => {
    const turn = assistantMessage(call('x'.repeat(43), '1'));
    const messages = [question, turn, resultsFor(turn)];
    const model = server.model('openaiCompatible', 'any');
    await model.generate(request({ messages }));
    await model.generate(request({ messages: [...messages, turn, resultsFor(turn)] }));
    expect(server.last().messages.slice(0, 3)).toEqual(server.requests[0].body.messages);
  });

  test.each(PROTOCOLS)('%s keeps a late system message', async (provider, id) => {
    await server
      .model(provider, id)
      .generate(request({ messages: [question, assistantMessage('Hm'), systemMessage('Use French.')] }));
    expect(wire()).toContain('Use French.');
  });
});

describe('reasoning', () => {
  test.each(PROTOCOLS)('%s gets its own back, and no other model does', async (provider, id) => {
    const model = server.model(provider, id);
    const stored = JSON.parse(JSON.stringify(await exchange(model, [question])));
    await server.model(provider, id).generate({ messages: stored, tools: [FIND] });
    expect(wire()).toContain('Private thoughts');
    await server.model(provider, `${id}-other`).generate({ messages: stored, tools: [FIND] });
    expect(wire()).not.toContain('Private thoughts');
  });

  test("Gemini gets each call's signature back", async () => {
    const model = server.model('gemini', 'gemini-3.8-flash', { streaming: true });
    await model.generate({ messages: await exchange(model, [question]), tools: [FIND] });
    expect(server.last().messages[1].tool_calls[0].extra_content.google.thought_signature).toMatch(/^signed-/);
  });

  test('a reasoning item goes with the call that it led to', async () => {
    const model = server.model('openai', 'gpt-5.5');
    const [, turn] = await exchange(model, [question], { toolCalls: [{ name: 'find' }, { name: 'find' }] });
    const filtered = { ...turn, parts: [turn.parts[0], turn.parts[2]] };
    await model.generate({ messages: [question, filtered, resultsFor(filtered)], tools: [FIND] });
    expect(server.last().input.map((item) => item.type)).toEqual([undefined, 'function_call', 'function_call_output']);
  });

  test.each([
    ['system text', (messages) => ({ messages: [systemMessage('New'), ...messages], tools: [FIND] })],
    ['tools', (messages) => ({ messages, tools: [{ ...FIND, description: 'New' }] })],
    ['history', (messages) => ({ messages: [userMessage('New'), ...messages.slice(1)], tools: [FIND] })],
  ])("Claude's bound thinking is left out after a change of %s, and later thinking is kept", async (_, edit) => {
    const model = server.model('anthropic', 'claude-opus-5-5');
    const edited = edit(await exchange(model, [question]));
    server.reply({ reasoning: 'Fresh thoughts', text: 'Shipped.' });
    const response = await model.generate(edited);
    await model.generate({ ...edited, messages: [...edited.messages, turnOf(response), userMessage('Thanks')] });
    expect(wire()).not.toContain('Private thoughts');
    expect(wire()).toContain('Fresh thoughts');
  });
});

describe('media', () => {
  test.each([
    ['openai', 'gpt-5.5', {}, 'input_image', 'input_file'],
    ['openai', 'gpt-4o', { api: 'chat' }, 'image_url', 'file_data'],
    ['anthropic', 'claude-sonnet-5', {}, '"image"', '"document"'],
  ])('%s/%s takes it in a message and in a tool result', async (provider, id, options, ...words) => {
    const model = server.model(provider, id, options);
    const turn = assistantMessage({ type: 'toolCall', id: 'a', name: 'find', args: {} });
    for (const messages of [
      [userMessage('Look', PNG, PDF)],
      [question, turn, resultsFor(turn, { media: [PNG, PDF] })],
    ]) {
      await model.generate({ messages, tools: [FIND] });
      for (const word of words) expect(wire()).toContain(word);
      expect(wire().match(/aGk=/g)).toHaveLength(2);
    }
  });

  test('audio goes to a model that hears', async () => {
    await server
      .model('gemini', 'gemini-3.8-flash')
      .generate(request({ messages: [userMessage(audio({ data: 'aGk=', mediaType: 'audio/mpeg' }))] }));
    expect(server.last().messages[0].content).toEqual([
      { type: 'input_audio', input_audio: { data: 'aGk=', format: 'mp3' } },
    ]);
  });

  test('a text-only model refuses a new image, is told of an old one, and reads a text file', async () => {
    const model = server.model('deepseek', 'deepseek-flash');
    await expect(model.generate(request({ messages: [userMessage(PNG)] }))).rejects.toThrow(
      'cannot take this image (image/png)',
    );
    const csv = file({ data: Buffer.from('a,b'), mediaType: 'text/csv', filename: 't.csv' });
    await model.generate(request({ messages: [userMessage(PNG), assistantMessage('A cat.'), userMessage(csv)] }));
    expect(server.last().messages.map(({ content }) => content)).toEqual([
      expect.stringContaining('left out'),
      'A cat.',
      '[document t.csv]\na,b',
    ]);
  });
});
