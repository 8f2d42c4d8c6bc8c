import { Agent, Injectable, Module, RunContext, Tool, userMessage } from 'heddle';
import { mockContext, mockModel, Test } from 'heddle/testing';
import { calling } from '../support/boot';

@Injectable()
class Weather {
  @Tool() forecast(city: string) {
    return `Rain in ${city}`;
  }
}

@Agent({ tools: [Weather], model: 'openai/gpt-5.5' })
class Guide {}

@Module({ providers: [Weather], agents: [Guide] })
class AppModule {}

const builder = () => Test.createTestingModule({ imports: [AppModule] });
const forecasting = () => mockModel(({ lastText }) => lastText).when('Oslo?', calling('forecast', { city: 'Oslo' }));

test('a testing module reaches no real model unless asked', async () => {
  await expect((await builder().compile()).agent(Guide).run('hi')).rejects.toThrow(/overrideModel/);
});

test('overrideModel replaces the model that an agent names, and events are recorded', async () => {
  const app = await builder().overrideModel(forecasting()).compile();
  expect(await app.agent(Guide).run('Oslo?')).toBe('Rain in Oslo');
  expect(app.eventsOf('toolCallCompleted')).toMatchObject([{ toolName: 'forecast', result: 'Rain in Oslo' }]);
});

class SunnyWeather {
  forecast(city) {
    return `Sun in ${city}`;
  }
}

test.each([
  ['useValue', (test) => test.overrideProvider(Weather).useValue({ forecast: (city) => `Sun in ${city}` })],
  ['useClass', (test) => test.overrideProvider(Weather).useClass(SunnyWeather)],
  ['useFactory', (test) => test.overrideProvider(Weather).useFactory({ factory: async () => new SunnyWeather() })],
  ['overrideTool', (test) => test.overrideTool('forecast', ({ city }) => `Sun in ${city}`)],
])('a tool can be faked with %s', async (_how, override) => {
  const app = await override(builder()).overrideModel(forecasting()).compile();
  expect(await app.agent(Guide).run('Oslo?')).toBe('Sun in Oslo');
});

test('overriding a tool that does not exist is an error', async () => {
  await expect(
    builder()
      .overrideTool('forcast', () => {})
      .compile(),
  ).rejects.toThrow(/no agent has a tool named "forcast"/);
});

test('an exhausted script fails and prints the request', async () => {
  const model = mockModel([calling('forecast', { city: 'Oslo' })], { record: false });
  const app = await builder().overrideModel(model).compile();
  await expect(app.agent(Guide).run('Oslo?')).rejects.toThrow(/exhausted[^]*user: Oslo\?[^]*tool: Rain in Oslo/);
  expect(model.requests).toEqual([]);
});

test('a mock context runs one method with no app', async () => {
  const plan = async (ctx: RunContext) => {
    const reply = await ctx.requestLLM(await ctx.ask('Where to?'));
    const [{ text }] = await ctx.executeTools(reply.toolCalls);
    ctx.storage.set('trips', ctx.storage.get('trips') + 1);
    ctx.emit('planned', ctx.user);
    return text;
  };
  const model = forecasting();
  const ctx = mockContext({
    model,
    tools: [new Weather()],
    user: 'ada',
    storage: { trips: 1 },
    history: [userMessage('Hi')],
    answers: ['Oslo?'],
  });
  expect([await plan(ctx), ctx.storage.get('trips'), model.requests[0].messages.length]).toEqual([
    'Rain in Oslo',
    2,
    2,
  ]);
  expect(ctx.events.at(-1)).toMatchObject({ type: 'custom', name: 'planned', data: 'ada' });
});

describe('a mistake in a test is named', () => {
  @Injectable()
  class Stock {
    @Tool() count() {}
  }
  @Agent({ tools: [Stock] })
  class Clerk {}
  const testing = (...replies) =>
    Test.createTestingModule({ providers: [Stock], agents: [Clerk] }).overrideModel(mockModel(replies));

  test.each([
    [{ team: 'billing' }, 'Structured output goes in "json"'],
    [{ message: 'Hi' }, 'Structured output goes in "json"'],
    [{ toolCalls: [{ name: 'count', arguments: {} }] }, 'A call is { name, args, id }'],
    [{ toolCalls: [{ name: 'count' }] }, 'What stands in for Stock has no method "count"'],
  ])('the reply %j', async (reply, message) => {
    const app = await testing(reply).overrideProvider(Stock).useValue({}).compile();
    await expect(app.agent(Clerk).run('Hi')).rejects.toThrow(message);
  });

  test('a script that is no array', () => {
    expect(() => mockModel('Hello')).toThrow('mockModel([reply])');
  });

  test('a class among the tools of a mock context', () => {
    expect(() => mockContext({ tools: [Stock] })).toThrow('takes instances');
  });

  test('a fake agent', async () => {
    const compiled = testing()
      .overrideProvider(Clerk)
      .useValue({ run: () => 'Fake' })
      .compile();
    await expect(compiled).rejects.toThrow('Use overrideModel');
  });
});
