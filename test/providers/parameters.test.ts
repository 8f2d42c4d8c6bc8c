import { anthropic, assistantMessage, deepseek, openai, systemMessage, userMessage } from 'heddle';
import { failure } from '../support/provider-server';
import { callsOf, FIND, request, useServer } from './fixtures';

const server = useServer();
const OTHER = { ...FIND, name: 'other' };
const object = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});

async function sent(provider, id, more, options = {}) {
  await server.model(provider, id, options).generate(request(more));
  return server.last();
}

test.each([
  [
    'openai',
    'gpt-4o',
    { temperature: 0.5, maxTokens: 5, reasoningEffort: 'high' },
    { temperature: 0.5, max_output_tokens: 16, store: false },
  ],
  ['openai', 'gpt-6-astra', { reasoningEffort: 'none' }, { reasoning: { effort: 'low' } }],
  ['openai', 'gpt-5.4', { temperature: 0.5 }, { temperature: 0.5 }],
  [
    'openai',
    'gpt-5',
    { reasoningEffort: 'low', providerOptions: { openai: { reasoning: { summary: 'auto' } } } },
    { reasoning: { effort: 'low', summary: 'auto' } },
  ],
  [
    'anthropic',
    'claude-haiku-4-5',
    { reasoningEffort: 'medium' },
    { thinking: { type: 'enabled', budget_tokens: 4096 } },
  ],
  [
    'anthropic',
    'claude-opus-4-8',
    { reasoningEffort: 'low' },
    { thinking: { type: 'adaptive' }, output_config: { effort: 'low' } },
  ],
  [
    'anthropic',
    'claude-opus-5-6',
    { maxTokens: 50_000, stop: ['END', ' '] },
    { stream: true, stop_sequences: ['END'] },
  ],
  [
    'deepseek',
    'deepseek-flash',
    { reasoningEffort: 'none', maxTokens: 9 },
    { thinking: { type: 'disabled' }, max_tokens: 9 },
  ],
  ['ollama', 'qwen3', { maxTokens: 9, providerOptions: { openai: { service_tier: 'flex' } } }, { max_tokens: 9 }],
])('%s/%s spells %j its own way', async (provider, id, params, expected) => {
  expect(await sent(provider, id, params)).toMatchObject(expected);
});

test('an id gives capabilities and a context length, and options correct them', () => {
  expect(openai('gpt-4o')).toMatchObject({
    contextLength: 128_000,
    capabilities: { temperature: true, multipleChoices: false },
  });
  expect(anthropic('claude-opus-7').capabilities).toMatchObject({ temperature: false, toolChoice: false });
  expect(anthropic('claude-sonnet-4-20250514')).toMatchObject({
    contextLength: 200_000,
    capabilities: { temperature: true },
  });
  expect(deepseek('next', { contextLength: 9, capabilities: { image: true } })).toMatchObject({
    contextLength: 9,
    capabilities: { image: true },
  });
});

test('a temperature that an unknown model refuses is left out of a second request', async () => {
  server.reply(failure(400, "Unsupported parameter: 'temperature' is not supported with this model."));
  expect(await sent('azureOpenAI', 'my-deployment', { temperature: 0.2 })).not.toHaveProperty('temperature');
});

describe('tool choice', () => {
  const named = { tools: [FIND, OTHER], toolChoice: { name: 'find' } };

  test('goes to those that take it', async () => {
    expect((await sent('openai', 'gpt-5.5', named)).tool_choice).toEqual({ type: 'function', name: 'find' });
    expect((await sent('anthropic', 'claude-sonnet-5', named)).tool_choice).toEqual({ type: 'tool', name: 'find' });
    expect(await sent('lmStudio', 'qwen3', named)).toMatchObject({
      tool_choice: 'required',
      tools: [{ function: { name: 'find' } }],
    });
  });

  test('none takes the tools away where the choice would be ignored', async () => {
    expect(await sent('ollama', 'qwen3', { tools: [FIND], toolChoice: 'none' })).not.toHaveProperty('tools');
    expect(await sent('anthropic', 'local', { tools: [FIND], toolChoice: 'none' })).not.toHaveProperty('tools');
    expect((await sent('anthropic', 'claude-opus-5-5', { tools: [FIND], toolChoice: 'none' })).tool_choice).toEqual({
      type: 'none',
    });
  });

  test('is dropped once, after a 400', async () => {
    server.reply(failure(400, 'No.'), failure(400, 'Still no.'));
    await expect(sent('openaiCompatible', 'any', { tools: [FIND], toolChoice: 'required' })).rejects.toThrow(
      'Still no.',
    );
    expect(server.requests.map(({ body }) => body.tool_choice)).toEqual(['required', undefined]);
  });

  test('must name a tool on offer', async () => {
    await expect(sent('openai', 'gpt-5.5', { tools: [OTHER], toolChoice: { name: 'find' } })).rejects.toThrow(
      'on offer are: other',
    );
  });
});

describe('tool schemas', () => {
  test('an optional field is required and nullable on the wire, and absent in the call', async () => {
    const line = object({ sku: { type: 'string' }, size: { type: 'string', enum: ['S'] } }, ['sku']);
    const properties = {
      lines: { type: 'array', items: { $ref: '#/$defs/Line' } },
      note: { type: 'string' },
      gift: { type: ['string', 'null'] },
    };
    const parameters = { ...object(properties, ['lines']), $defs: { Line: line } };
    server.reply({
      toolCalls: [{ name: 'find', args: { lines: [{ sku: 'a', size: null }], note: null, gift: null } }],
    });
    const response = await server.model('openai', 'gpt-5.5').generate(request({ tools: [{ ...FIND, parameters }] }));

    expect(server.last().tools[0]).toMatchObject({
      strict: true,
      parameters: { required: ['lines', 'note', 'gift'], properties: { note: { type: ['string', 'null'] } } },
    });
    expect(callsOf(response)[0].args).toEqual({ lines: [{ sku: 'a' }], gift: null });
  });

  test.each([
    { type: 'object', properties: { q: { oneOf: [{ type: 'string' }, { type: 'object' }] }, n: { type: 'number' } } },
    { $schema: 'http://json-schema.org/draft-07/schema#', ...FIND.parameters },
  ])("an MCP server's schema %# passes unchanged", async (parameters) => {
    const tools = [{ ...FIND, parameters, verbatim: true as const }];
    expect((await sent('openai', 'gpt-5.5', { tools })).tools[0]).toEqual({
      type: 'function',
      ...FIND,
      parameters,
      strict: false,
    });
    expect((await sent('anthropic', 'claude-sonnet-5', { tools })).tools[0].input_schema).toEqual(parameters);
  });

  test.each([
    ['openai', 'gpt-5.5'],
    ['anthropic', 'claude-sonnet-5'],
    ['gemini', 'gemini-3.8-flash'],
  ])('%s gets an object for a root union', async (provider, id) => {
    const parameters = { $schema: 'x', anyOf: [object({ kind: { const: 'a' } }), object({ tags: { type: 'array' } })] };
    expect(JSON.stringify(await sent(provider, id, { tools: [{ ...FIND, parameters }] }))).toContain(
      '"tags":{"type":"array","items":{}}',
    );
  });
});

describe('structured output', () => {
  const schema = object(
    { n: { type: 'integer', minimum: 1 }, pet: { oneOf: [object({ cat: { type: 'string' } }), { type: 'string' }] } },
    ['n'],
  );
  const output = { name: 'Count', schema };

  test('is strict where the schema allows', async () => {
    expect((await sent('openai', 'gpt-5.5', { output })).text.format).toMatchObject({
      strict: true,
      schema: { required: ['n', 'pet'] },
    });
    const { format } = (await sent('anthropic', 'claude-sonnet-5', { output })).output_config;
    expect(format.schema).toMatchObject({ required: ['n'], properties: { n: { description: '(minimum: 1)' } } });
  });

  test.each([
    ['a map', object({ counts: { type: 'object', additionalProperties: { type: 'number' } } }), false],
    ['recursion', object({ child: { $ref: '#' } }, []), true],
  ])('with %s keeps its shape', async (_, hard, strict) => {
    const more = { output: { name: 'Hard', schema: hard } };
    expect((await sent('openai', 'gpt-5.5', more)).text.format.strict).toBe(strict);
    const body = await sent('anthropic', 'claude-sonnet-5', more);
    expect([body.output_config, body.system[0].text]).toEqual([
      undefined,
      expect.stringContaining(JSON.stringify(hard)),
    ]);
  });

  test('does not become a grammar that would rule out tools', async () => {
    expect((await sent('ollama', 'qwen3', { output })).response_format.type).toBe('json_schema');
    const body = await sent('ollama', 'qwen3', { output, tools: [FIND] });
    expect([body.response_format, body.messages[0].content]).toEqual([
      undefined,
      expect.stringContaining('"minimum":1'),
    ]);
  });

  test('is asked for in words after a server refuses it', async () => {
    server.reply(failure(400, 'This response_format type is unavailable now'));
    expect(await sent('openaiCompatible', 'any', { output })).not.toHaveProperty('response_format');
  });
});

describe("Anthropic's prompt cache", () => {
  const messages = [
    systemMessage('Rules'),
    ...['1', '2'].flatMap((n) => [userMessage(n), assistantMessage(n)]),
    userMessage('3'),
  ];

  test('is marked after the tools, the system text, the last request and this one', async () => {
    const body = await sent('anthropic', 'claude-sonnet-5', { messages, tools: [OTHER, FIND] });
    const marked = (blocks) => blocks.map((block) => 'cache_control' in block);
    expect(marked([...body.tools, ...body.system])).toEqual([false, true, true]);
    expect(marked(body.messages.map(({ content }) => content[0]))).toEqual([false, false, true, false, true]);
  });

  test('can be turned off', async () => {
    const body = await sent('anthropic', 'claude-sonnet-5', {
      messages,
      providerOptions: { anthropic: { cache_control: null } },
    });
    expect(JSON.stringify(body)).not.toContain('cache_control');
  });
});
