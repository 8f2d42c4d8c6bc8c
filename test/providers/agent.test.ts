import { IsInt, IsOptional, IsString } from 'class-validator';
import { Agent, AgentOf, deepseek, fallback, Heddle, Injectable, LLMDescription, Module, Tool } from 'heddle';
import { boot } from '../support/boot';
import { failure } from '../support/provider-server';
import { MODELS, useServer } from './fixtures';

const server = useServer();

class Refund {
  @IsString() orderId!: string;
  @IsInt() cents!: number;
  @IsOptional() @IsString() reason?: string;
}

@Injectable()
class Orders {
  readonly refunds: Refund[] = [];

  @Tool()
  @LLMDescription('Refund an order')
  refund(request: Refund) {
    this.refunds.push(request);
    return 'refunded';
  }
}

@Agent({ systemPrompt: 'You help customers.', tools: [Orders], temperature: 0.7 })
class Support {}

@Agent({ output: Refund })
class Extractor extends AgentOf<string, Refund> {}

@Module({ providers: [Orders], agents: [Support, Extractor] })
class AppModule {}

const args = { orderId: '7', cents: 500 };
let app;
afterEach(() => app?.close());

test.each(MODELS)('an agent on %s/%s %j calls a tool, streams, and follows up', async (provider, id, options) => {
  app = await Heddle.create(AppModule, { model: server.model(provider, id, options) });
  server.reply({ reasoning: 'Refund it.', toolCalls: [{ name: 'refund', args }] }, 'It is refunded.', 'Five dollars.');
  let streamed = '';
  for await (const event of app.agent(Support).stream('Refund order 7', { sessionId: 's' })) {
    if (event.type === 'textDelta') streamed += event.text;
  }
  expect(streamed).toBe('It is refunded.');
  expect(await app.agent(Support).run('How much?', { sessionId: 's' })).toBe('Five dollars.');
  expect(app.get(Orders).refunds).toEqual([args]);
  expect(JSON.stringify(server.last())).toContain('It is refunded.');
});

test("a DTO's optional field is strict on the wire and absent in the tool and the output", async () => {
  app = await Heddle.create(AppModule, { model: server.model('openai', 'gpt-5.5') });
  server.reply(
    { toolCalls: [{ name: 'refund', args: { ...args, reason: null } }] },
    'Done',
    JSON.stringify({ ...args, reason: null }),
  );
  await app.agent(Support).run('Refund order 7');
  expect(server.last().tools[0]).toMatchObject({
    strict: true,
    parameters: { required: ['orderId', 'cents', 'reason'] },
  });
  expect(app.get(Orders).refunds).toEqual([args]);
  expect(await app.agent(Extractor).run('Order 7, five dollars')).toEqual(args);
  expect(server.last().text.format.strict).toBe(true);
});

test('a truncated call never runs, and a run survives a change of provider', async () => {
  const model = fallback(
    server.model('anthropic', 'claude-opus-5-5', { maxRetries: 0 }),
    server.model('mistral', 'mistral-large-latest'),
  );
  app = await Heddle.create(AppModule, { model });
  server.reply(
    { reasoning: 'Hm', toolCalls: [{ name: 'refund', args }], cut: true },
    failure(529, 'Overloaded'),
    'Sorry.',
  );
  expect(await app.agent(Support).run('Refund order 7')).toBe('Sorry.');
  expect(app.get(Orders).refunds).toEqual([]);
});

test('a missing key is reported at startup', async () => {
  const env = jest.replaceProperty(process, 'env', {});
  await expect(Heddle.create(AppModule, { model: deepseek('deepseek-flash') })).rejects.toThrow('Set DEEPSEEK_API_KEY');
  env.restore();
});

test('a prompt that Ollama would cut is refused, unless its context is known to be longer', async () => {
  @Agent()
  class Reader {}
  const read = async (options) => {
    const app = await boot({ agents: [Reader] }, { model: server.model('ollama', 'qwen3', options) });
    return app.agent(Reader).run('word '.repeat(8000));
  };
  server.reply('Read');
  await expect(read({})).rejects.toMatchObject({ reason: 'contextOverflow' });
  expect(await read({ contextLength: 32_768 })).toBe('Read');
});
