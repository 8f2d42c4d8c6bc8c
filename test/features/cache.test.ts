import {
  Agent,
  budget,
  fallback,
  guardrails,
  image,
  memoryCache,
  responseCache,
  type RunContext,
  Strategy,
  tool,
  userMessage,
} from 'heddle';
import { sqliteCache, sqliteStore } from 'heddle/sqlite';
import { mockModel, Test } from 'heddle/testing';
import { readFileSync } from 'node:fs';
import { useServer } from '../providers/fixtures';
import { tempFile } from '../stores/temp-file';
import { boot, calling, collect } from '../support/boot';

const server = useServer();

@Agent({ tools: [tool({ name: 'ping', execute: () => 'pong' })] })
class Plain {}

test('a repeated run asks no model, costs no tokens and is still streamed', async () => {
  const app = await boot(
    { agents: [Plain] },
    { model: server.model('anthropic', 'claude-opus-5-5'), features: [budget({ tokens: 1e6 }), responseCache()] },
  );
  server.reply({ reasoning: 'Ping.', ...calling('ping') }, 'It works');
  await app.agent(Plain).run('Try it');
  const events = await collect(app.agent(Plain).stream('Try it'));
  expect(server.requests).toHaveLength(2);
  expect(events.find(({ type }) => type === 'textDelta').text).toBe('It works');
  expect(events.at(-2)).toMatchObject({ output: 'It works', usage: { inputTokens: 0, outputTokens: 0 } });
});

test('a run that asks the same again gets another reply, and a later run gets them all', async () => {
  @Agent()
  class Voter {
    @Strategy() async vote(question: string, ctx: RunContext) {
      const ask = async () => (await ctx.requestLLM(question, { history: 'none' })).text;
      return [await ask(), await ask(), await ask()].join();
    }
  }
  const app = await boot({ agents: [Voter] }, { model: mockModel(['a', 'b', 'c']), features: [responseCache()] });
  expect([await app.agent(Voter).run('Which?'), await app.agent(Voter).run('Which?')]).toEqual(['a,b,c', 'a,b,c']);
});

test('a run that asks the same again after a pause gets another reply too', async () => {
  @Agent()
  class Namer {
    @Strategy({ idempotent: true }) async name(question: string, ctx: RunContext) {
      await ctx.ask((await ctx.requestLLM(question, { history: 'none' })).text);
      return (await ctx.requestLLM(question, { history: 'none' })).text;
    }
  }
  const app = await boot({ agents: [Namer] }, { model: mockModel(['Rex?', 'Fido']), features: [responseCache()] });
  const run = await app.agent(Namer).start('Name my dog');
  await run.answer((await run.outcome()).pending[0].id, 'No');
  expect(await run.outcome()).toMatchObject({ output: 'Fido' });
});

test('whatever affects the reply is in the key, and a key or a timestamp is not', async () => {
  const features = [responseCache()];
  const model = (id = 'a', options = {}) => server.model('openaiCompatible', id, options);
  const elsewhere = model('a', { baseUrl: server.url('lmStudio') });
  const ask = async (options, input = userMessage('Hi'), agent = {}) => {
    @Agent(agent)
    class Asker {
      @Strategy() async go(_: string, ctx: RunContext) {
        await ctx.requestLLM(input, options);
      }
    }
    const before = server.requests.length;
    await (await boot({ agents: [Asker] }, { model: model(), features })).agent(Asker).run('');
    return server.requests.length > before ? 'miss' : 'hit';
  };
  const changes: Parameters<typeof ask>[] = [
    [{}],
    [{ model: model('b') }],
    [{ model: elsewhere }],
    [{ model: model('a', { headers: { 'x-beta': '1' } }) }],
    [{ model: fallback(model()) }],
    [{ model: fallback(elsewhere) }],
    [{ temperature: 0 }],
    [{ topP: 0 }],
    [{ maxTokens: 9 }],
    [{ stop: ['x'] }],
    [{ reasoningEffort: 'low' }],
    [{ numberOfChoices: 2 }],
    [{ providerOptions: { openaiCompatible: { top_p: 1 } } }],
    [{ toolChoice: 'none' }],
    [{}, userMessage('Hi!')],
    [{}, userMessage('Hi', image({ data: 'AAAA', mediaType: 'image/png' }))],
    [{}, undefined, { systemPrompt: 'Be brief' }],
    [{}, undefined, { tools: [tool({ name: 'a', execute() {} })] }],
    [
      {},
      undefined,
      { features: [{ wrapModel: (request, next) => next({ ...request, messages: [userMessage('Yo')] }) }] },
    ],
  ];
  for (const change of changes)
    expect([change, await ask(...change), await ask(...change)]).toEqual([change, 'miss', 'hit']);
  expect(await ask({ model: model('a', { apiKey: 'rotated' }) }, { ...userMessage('Hi'), at: 5 })).toBe('hit');
});

test('several choices stay several on a model that makes one at a time', async () => {
  @Agent({ numberOfChoices: 2 })
  class Poet {}
  const app = await Test.createTestingModule(
    { agents: [Poet] },
    { model: mockModel(['a', 'b']), features: [responseCache()] },
  ).compile();
  for (const input of ['Go', 'Go']) await app.agent(Poet).run(input);
  expect(app.eventsOf('llmCallCompleted')[1].reply).toMatchObject({ text: 'a', alternatives: [{ text: 'b' }] });
});

test('a failure or a reply that was cut off is not kept', async () => {
  const model = mockModel([new Error('Down'), { text: 'Ha', finishReason: 'length' }, 'Half']);
  @Agent({ maxTokens: 1 })
  class Brief {}
  const agent = (await boot({ agents: [Brief] }, { model, features: [responseCache()] })).agent(Brief);
  const ask = () => agent.run('Go').catch(({ message }) => message);
  expect([await ask(), await ask(), await ask(), await ask()]).toEqual(['Down', 'Ha', 'Half', 'Half']);
});

test.each([1, -1])('a reply that a guardrail blocks is not kept, in either order of features', async (order) => {
  const features = [
    guardrails({ output: [(text) => (text === 'Rude' ? { block: 'rude' } : undefined)] }),
    responseCache(),
  ];
  const app = await boot(
    { agents: [Plain] },
    { model: mockModel(['Rude', 'Kind']), features: features.sort(() => order) },
  );
  await expect(app.agent(Plain).run('Go')).rejects.toThrow('rude');
  expect(await app.agent(Plain).run('Go')).toBe('Kind');
});

test('the memory cache drops what has gone longest without use', async () => {
  const cache = memoryCache({ maxBytes: 5000 });
  for (const key of ['a', 'b', 'a', 'c']) await cache.set(key, 'x'.repeat(1000), 60_000);
  expect(await Promise.all(['a', 'b', 'c'].map(async (key) => (await cache.get(key))?.length))).toEqual([
    1000,
    undefined,
    1000,
  ]);
});

test('no secret of the run reaches the file', async () => {
  const path = tempFile();
  const store = sqliteStore(path);
  const model = mockModel(({ lastText }) => (lastText.startsWith('Say') ? lastText : 'Harmless'));
  const app = await boot(
    { agents: [Plain] },
    { model, store, features: [responseCache({ storage: sqliteCache(store) })] },
  );
  for (const verb of ['Say', 'Keep'])
    await app.agent(Plain).run(`${verb} hunter2-xyz`, { secrets: { pin: 'hunter2-xyz' } });
  await app.close();
  expect(readFileSync(path, 'latin1')).not.toContain('hunter2');
});

test.each([async () => '{"parts":[7]}', () => Promise.reject(new Error('Down'))])(
  'a broken cache is a miss and a warning',
  async (get) => {
    const warning = jest.spyOn(process, 'emitWarning').mockImplementation(() => {});
    const features = [responseCache({ storage: { get, set: () => Promise.reject(new Error('Full')) } })];
    expect(await (await boot({ agents: [Plain] }, { model: mockModel(['Hi']), features })).agent(Plain).run('Go')).toBe(
      'Hi',
    );
    expect(warning).toHaveBeenCalledTimes(2);
    warning.mockRestore();
  },
);

test('a reply that holds a secret in a URL is not kept', async () => {
  const model = mockModel(() => 'See https://shop.example/?key=hunter%2F2%2Bxyz');
  const agent = (await boot({ agents: [Plain] }, { model, features: [responseCache()] })).agent(Plain);
  for (const input of ['Go', 'Go']) await agent.run(input, { secrets: { key: 'hunter/2+xyz' } });
  expect(model.requests).toHaveLength(2);
});
