import { IsInt, IsOptional, IsString, Min } from 'class-validator';
import fc from 'fast-check';
import { Agent, fallback, type Model, On, type RunContext, Strategy, StructuredOutputError, tool } from 'heddle';
import { mockContext, mockModel } from 'heddle/testing';
import { z } from 'zod';
import { useServer } from '../providers/fixtures';
import { boot, calling, collect } from '../support/boot';
import { failure } from '../support/provider-server';

const server = useServer();

class Order {
  @IsString() item!: string;
  @IsInt() @Min(1) count!: number;
  @IsOptional() @IsString() note?: string;
}

const GOOD = { item: 'indigo yarn', count: 12 };
const BAD = { item: 'indigo yarn', count: 0 };
const stock = tool({ name: 'stock', execute: () => '12 left' });

@Agent({ output: Order })
class Extractor {}

@Agent({ output: Order, tools: [stock] })
class Clerk {}

const MODES = [
  ['native', 'openai', 'gpt-5.5', {}],
  ['native', 'openai', 'gpt-5.6-sol', { api: 'chat' }],
  ['native', 'anthropic', 'claude-opus-5-5', {}],
  ['native', 'gemini', 'gemini-3.8-flash', {}],
  ['tool', 'openai', 'gpt-5.5', { capabilities: { structuredOutput: false } }],
  ['tool', 'anthropic', 'local-model', {}],
  ['tool', 'bedrock', 'anthropic.claude-sonnet-5-5', {}],
  ['tool', 'deepseek', 'deepseek-flash', {}],
  ['prompt', 'openaiCompatible', 'qwen3', { capabilities: { tools: false, structuredOutput: false } }],
] as const;

function answer(mode, value) {
  if (mode === 'tool') return { reasoning: 'Hm.', ...calling('final_answer', value) };
  return mode === 'native'
    ? JSON.stringify(value)
    : `Here it is:\n\`\`\`json\n${JSON.stringify(value)}\n\`\`\`\nIs {that} all?`;
}

function modeOf(body) {
  if (body.text?.format ?? body.response_format ?? body.output_config?.format) return 'native';
  return JSON.stringify(body.tools ?? []).includes('final_answer') ? 'tool' : 'prompt';
}

const partialsOf = (events) => events.filter(({ type }) => type === 'partialOutput');

describe.each(MODES)('%s mode on %s/%s', (mode, provider, id, options) => {
  test('an invalid answer is repaired, both are streamed as objects, and the session goes on', async () => {
    const app = await boot({ agents: [Extractor] }, { model: server.model(provider, id, options) });
    server.reply(answer(mode, BAD), answer(mode, GOOD), answer(mode, GOOD));
    const events = await collect(app.agent(Extractor).stream('A dozen', { sessionId: 's' }));
    expect(modeOf(server.last())).toBe(mode);
    expect(JSON.stringify(server.last())).toMatch(/That answer is invalid.*count/);
    expect(partialsOf(events).map(({ value }) => value)).toContainEqual({ item: expect.stringMatching(/^ind.{0,6}$/) });
    expect([...new Map(partialsOf(events).map(({ partId, value }) => [partId, value])).values()]).toEqual([BAD, GOOD]);
    expect(await app.agent(Extractor).run('Again', { sessionId: 's' })).toStrictEqual(Object.assign(new Order(), GOOD));
  });

  if (mode === 'prompt') return;

  test('the model may use tools first', async () => {
    const app = await boot({ agents: [Clerk] }, { model: server.model(provider, id, options) });
    server.reply({ reasoning: 'Look.', ...calling('stock') }, answer(mode, GOOD));
    expect(await app.agent(Clerk).run('All you have')).toEqual(GOOD);
    expect(JSON.stringify(server.last())).toContain('12 left');
  });
});

describe.each([undefined, 'none'] as const)('with history %s, another model repairs', (history) => {
  const models = [MODES[0], MODES[5], MODES[8]];
  test.each(models.flatMap((a) => models.map((b) => [a[0], b[0], a, b] as const)))(
    '%s by %s',
    async (from, to, a, b) => {
      const [model, repairModel] = [a, b].map(([, provider, id, options]) => server.model(provider, id, options));
      @Agent()
      class Asker {
        @Strategy() ask(input: string, ctx: RunContext) {
          return ctx.requestStructured(input, Order, { repairModel, history });
        }
      }
      const app = await boot({ agents: [Asker] }, { model });
      server.reply(answer(from, BAD), answer(to, GOOD));
      expect(await app.agent(Asker).run('A dozen')).toEqual(GOOD);
      expect(server.requests.map(({ body }) => [body.model, modeOf(body)])).toEqual([
        [a[2], from],
        [b[2], to],
      ]);
      if (to === 'prompt') expect(JSON.stringify(server.last())).toContain('JSON Schema');
    },
  );
});

test.each([
  ['native', 'anthropic', 'claude-opus-5-5'],
  ['tool', 'deepseek', 'deepseek-flash'],
])('fallback() uses %s mode when its second model is %s', async (mode, provider, id) => {
  const model = fallback(server.model('openai', 'gpt-5.5', { maxRetries: 0 }), server.model(provider, id));
  const app = await boot({ agents: [Extractor] }, { model });
  server.reply(failure(503, 'Down'), answer(mode, BAD), answer(mode, GOOD));
  expect(await app.agent(Extractor).run('A dozen')).toEqual(GOOD);
  expect(server.requests.map(({ body }) => [body.model, modeOf(body)])).toEqual([
    ['gpt-5.5', mode],
    [id, mode],
    ['gpt-5.5', mode],
  ]);
});

test('a model that cannot be forced to call may answer in text', async () => {
  server.reply(JSON.stringify(GOOD));
  expect(await mockContext({ model: server.model('dashScope', 'qwen-plus') }).requestStructured('Go', Order)).toEqual(
    GOOD,
  );
  expect(server.requests).toHaveLength(1);
});

test('repairs are bounded, and a refusal gets none', async () => {
  const model = mockModel(({ lastText }) =>
    lastText === 'Bad' ? { text: 'No.', finishReason: 'refusal' } : { json: BAD },
  );
  const failed = await mockContext({ model })
    .requestStructured('Go', Order)
    .catch((error) => error);
  expect(failed).toBeInstanceOf(StructuredOutputError);
  expect([failed.issues[0].path, model.requests.length]).toEqual(['count', 3]);
  await expect(mockContext({ model }).requestStructured('Bad', Order)).rejects.toThrow(
    /in 1 attempt\.[^]*was refused: No/,
  );
});

test('a root that is no object is accepted wrapped or bare', async () => {
  const ctx = mockContext({ model: mockModel([{ json: { value: [1] } }, '```json\n[2]\n```']) });
  const ask = () => ctx.requestStructured('Go', z.array(z.number()));
  expect([await ask(), await ask()]).toEqual([[1], [2]]);
});

test('a tool of your own may be named final_answer', async () => {
  const model = mockModel([calling('final_answer'), calling('final_answer_', GOOD)], {
    capabilities: { structuredOutput: false },
  });
  const ctx = mockContext({ model, tools: [tool({ name: 'final_answer', execute: () => 'mine' })] });
  expect(await ctx.requestStructured('Go', Order, { useTools: true })).toEqual(GOOD);
  expect(model.requests[1].lastText).toBe('mine');
});

describe('partial objects', () => {
  async function partials(text: string, size: number) {
    const seen = [];
    @Agent({ output: z.any() })
    class Reader {
      @On('partialOutput') note({ value }) {
        seen.push({ value, json: JSON.stringify(value) });
      }
    }
    const model: Model = {
      provider: 'test',
      id: 'pieces',
      capabilities: { structuredOutput: true },
      async generate({ onDelta }) {
        for (const [piece] of text.matchAll(new RegExp(`.{1,${size}}`, 'gsu')))
          onDelta({ type: 'text', index: 0, text: piece });
        return { parts: [{ type: 'text', text }] };
      },
    };
    await (await boot({ agents: [Reader] }, { model })).agent(Reader).run('Go');
    return seen;
  }

  test('each is a beginning of the answer and never changes, and the last is all of it', async () => {
    const begins = (part, whole) =>
      typeof part === 'string'
        ? whole.startsWith(part)
        : typeof part === 'object' && part
          ? Object.keys(part).every((key) => Object.hasOwn(whole, key) && begins(part[key], whole[key]))
          : part === whole;
    const property = fc.asyncProperty(
      fc.jsonValue({ depthSize: 'medium' }),
      fc.integer({ min: 1, max: 9 }),
      async (given, size) => {
        const text = JSON.stringify({ value: given });
        const seen = await partials(text, size);
        expect(seen.at(-1).json).toBe(JSON.stringify(given));
        expect(
          seen.filter(({ value, json }) => JSON.stringify(value) !== json || !begins(value, JSON.parse(text).value)),
        ).toEqual([]);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  test('together they are linear in the length of the answer', async () => {
    const text = JSON.stringify({ value: Array.from({ length: 3000 }, (_, row) => ({ row, name: 'thread' })) });
    expect((await partials(text, 4)).reduce((total, { json }) => total + json.length, 0)).toBeLessThan(
      66 * text.length,
    );
  });

  test('a __proto__ key is an ordinary field', async () => {
    const seen = await partials('{"value":{"__proto__":{"admin":"yes"}}}', 1);
    expect(
      seen
        .map(({ value }) => value.admin)
        .concat({}['admin'])
        .filter(Boolean),
    ).toEqual([]);
  });
});

test('a JSON Schema given to tool() is sent as written, and a zod schema in strict mode', async () => {
  const parameters = { type: 'object', properties: { id: { type: 'string' } }, additionalProperties: false };
  const tools = [
    tool({ name: 'a', parameters, execute() {} }),
    tool({ name: 'b', schema: z.object({ id: z.string() }), execute() {} }),
  ];
  await mockContext({ model: server.model('openai', 'gpt-5.5'), tools }).requestLLM('Go');
  expect(server.last().tools.map(({ strict }) => strict)).toEqual([false, true]);
  expect(server.last().tools[0].parameters).toEqual(parameters);
});
