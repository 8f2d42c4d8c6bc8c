import {
  Agent,
  Heddle,
  image,
  Injectable,
  Module,
  openai,
  RunContext,
  StartupError,
  Strategy,
  Tool,
  tool,
  userMessage,
} from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, problemsOf } from '../support/boot';

@Injectable()
class Orders {
  @Tool() find(id: string) {
    return id;
  }
}

const agentWith = (options) => {
  @Agent(options)
  class Support {}
  return Support;
};

test('one report lists every mistake, each with its place and its fix', async () => {
  class Database {}
  @Injectable()
  class Search {
    constructor(readonly db: Database) {}
    @Tool() search(tags: string[]) {
      return tags;
    }
    @Tool({ name: 'look up' }) lookUp() {}
    @Tool() find() {}
  }
  @Module({ providers: [Search, Orders], agents: [agentWith({ tools: [Search, Orders] })] })
  class AppModule {}

  const error = await Heddle.create(AppModule).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(StartupError);
  expect(error.message).toMatch(/^Heddle found 5 problems in AppModule:\n\n {2}Search/);
  expect(error.problems.map(({ where }) => where)).toEqual([
    'Search.constructor',
    'Search.search',
    'Search.lookUp',
    'Support',
    'Support',
  ]);
  expect(error.message).toContain('two tools are named "find": Search.find and Orders.find.\n    Rename one');
  expect(error.message).toContain('it needs a model');
});

test.each([
  ['an unprovided tool class', { tools: [class Missing {}] }, /"tools" lists Missing/],
  ['an undefined tool', { tools: [undefined] }, /circular file import/],
  ['an illegal run-time tool name', { tools: [tool({ name: '查询', execute() {} })] }, /not a tool name/],
  ['an unknown provider', { model: 'nowhere/model' }, /"model" cannot be used.*openai/],
  ['a missing key', { model: openai('gpt-5.5', { apiKey: '' }) }, /OPENAI_API_KEY|apiKey/],
  [
    'a model without tools',
    { tools: [Orders], model: mockModel([], { capabilities: { tools: false } }) },
    /lacks the capability "tools"/,
  ],
  [
    'a model without images',
    {
      prompt: [userMessage(image('https://example.com/a.png'))],
      model: mockModel([], { capabilities: { image: false } }),
    },
    /"image"/,
  ],
  ['a temperature out of range', { temperature: 3 }, /"temperature" is 3/],
  ['no iterations', { maxIterations: 0 }, /"maxIterations" is 0/],
  ['a feature that does nothing', { features: [{}] }, /item 0 of "features"/],
])('%s is reported', async (_what, options, message) => {
  expect(await problemsOf({ providers: [Orders], agents: [agentWith(options)] }, { model: mockModel() })).toEqual([
    expect.stringMatching(message),
  ]);
});

test('tools that their module does not export cannot be listed', async () => {
  @Module({ providers: [Orders] })
  class OrdersModule {}
  const problems = await problemsOf(
    { imports: [OrdersModule], agents: [agentWith({ tools: [Orders] })] },
    { model: mockModel() },
  );
  expect(problems).toEqual([expect.stringMatching(/export/)]);
});

test('agents that are misplaced, undecorated or share an id are reported', async () => {
  class Bare {}
  const problems = await problemsOf(
    { providers: [agentWith({})], agents: [Bare, agentWith({ id: 'a' }), agentWith({ id: 'a' })] },
    { model: mockModel() },
  );
  expect(problems).toEqual(
    [/Add @Agent\(\) to Bare/, /another agent has the id "a"/, /Move it to "agents"/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
});

test('a functional agent needs a model only if it asks one', async () => {
  @Agent()
  class Shout {
    @Strategy() go(input: string) {
      return input.toUpperCase();
    }
  }
  @Agent()
  class Asks {
    @Strategy() go(input: string, ctx: RunContext) {
      return ctx.requestLLM(input);
    }
  }
  expect(await (await boot({ agents: [Shout] })).agent(Shout).run('hi')).toBe('HI');
  expect(await problemsOf({ agents: [Asks] })).toEqual([expect.stringContaining('needs a model')]);
});
