import {
  Agent,
  budget,
  BudgetExceededError,
  Clock,
  fallback,
  guardrails,
  responseCache,
  type RunContext,
  Strategy,
  Tool,
  tool,
} from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { FakeClock, mockModel, Test } from 'heddle/testing';
import { tempFile } from '../stores/temp-file';
import { boot, calling, forever, gate, problemsOf } from '../support/boot';

const usage = { inputTokens: 80, outputTokens: 20 };
const ping = tool({ name: 'ping', execute: () => 'pong' });
const pay = tool({ name: 'pay', approval: true, execute: () => 'paid' });
const looping = (name = 'ping') => mockModel(() => ({ ...calling(name), usage }));

@Agent({ tools: [ping, pay] })
class Worker {}

async function approve(run) {
  await run.answer((await run.pending())[0].id, { approved: true });
  return run.outcome();
}

test('no request starts once the tokens are used up, and each run has its own budget', async () => {
  const model = looping();
  const app = await boot({ agents: [Worker] }, { model, features: [budget({ tokens: 250 })] });
  const errors = await Promise.all(
    [1, 2].map(() =>
      app
        .agent(Worker)
        .run('Go')
        .catch((error) => error),
    ),
  );
  expect(errors).toMatchObject(
    [1, 2].map(() => ({ code: 'BUDGET_EXCEEDED', resource: 'tokens', limit: 250, spent: 300 })),
  );
  expect(model.requests).toHaveLength(6);
});

test("an agent's budget covers its branches and stops its sub-agents", async () => {
  @Agent({ features: [budget({ tokens: 500 })] })
  class Boss {
    @Strategy() async go(input: string, ctx: RunContext) {
      await ctx.parallel([(branch) => branch.requestLLM('a'), (branch) => branch.requestLLM('b')]);
      return ctx.runAgent(Worker, input);
    }
  }
  const model = looping();
  const app = await boot({ agents: [Boss, Worker] }, { model });
  await expect(app.agent(Boss).run('Go')).rejects.toMatchObject({ agent: 'Boss', spent: 500 });
  expect(model.requests).toHaveLength(5);
});

test("a sub-agent's own budget counts only its work, and its caller goes on without it", async () => {
  const inner = looping();
  @Agent({ model: inner, tools: [ping], features: [budget({ tokens: 200 })] })
  class Scout {}
  @Agent({ tools: [Scout] })
  class Boss {}
  const model = mockModel([{ ...calling('Scout', { input: 'Look' }), usage: { inputTokens: 9000 } }, 'Done']);
  expect(await (await boot({ agents: [Boss, Scout] }, { model })).agent(Boss).run('Go')).toBe('Done');
  expect([inner.requests.length, model.requests[1].lastText]).toEqual([2, expect.stringContaining('200 of 200')]);
});

test('what was spent survives a restart, and a retry goes on under a higher budget', async () => {
  const path = tempFile();
  const model = mockModel([{ ...calling('pay'), usage }, 'Done']);
  const start = (tokens) =>
    boot({ agents: [Worker] }, { model, store: sqliteStore(path), features: [budget({ tokens })] });
  const first = await start(100);
  const { runId } = await first
    .agent(Worker)
    .run('Go')
    .catch((error) => error);
  await first.close();
  const second = await start(100);
  expect(await approve(await second.findRun(runId))).toMatchObject({ error: { spent: 100 } });
  await second.close();
  const run = await (await start(101)).findRun(runId);
  expect(await run.outcome()).toEqual({ status: 'failed', error: expect.any(BudgetExceededError) });
  await run.retry();
  expect(await run.outcome()).toEqual({ status: 'finished', output: 'Done' });
});

test('cost goes by the model that answered, with cached tokens at their own price', async () => {
  const spent = { inputTokens: 1e6, cachedTokens: 5e5, cacheWriteTokens: 1e5, outputTokens: 1e5 };
  const spare = mockModel(() => ({ ...calling('ping'), usage: spent }), { id: 'spare' });
  const model = fallback(
    mockModel(() => new Error('Down'), { id: 'main' }),
    spare,
  );
  const prices = {
    main: { input: 100, output: 100 },
    spare: { input: 2, cachedInput: 0.2, cacheWrite: 3, output: 10 },
  };
  const app = await boot({ agents: [Worker] }, { model, features: [responseCache(), budget({ cost: 4, prices })] });
  await expect(app.agent(Worker).run('Go')).rejects.toThrow('"cost" budget: 4.4 of 4');
});

test('a write to the prompt cache costs a quarter more than input, unless it has a price', async () => {
  const model = mockModel(() => ({ ...calling('ping'), usage: { inputTokens: 1e6, cacheWriteTokens: 1e6 } }));
  const features = [budget({ cost: 1, prices: { mock: { input: 4, output: 0 } } })];
  const app = await boot({ agents: [Worker] }, { model, features });
  await expect(app.agent(Worker).run('Go')).rejects.toThrow('"cost" budget: 5 of 1');
});

test('an unpriced model is reported at startup, or refused before its request', async () => {
  const features = [budget({ cost: 1, prices: { mock: { input: 0, output: 0 } } })];
  const dear = mockModel(['Hi'], { id: 'constructor' });
  expect(await problemsOf({ agents: [Worker] }, { model: fallback(looping(), dear), features })).toEqual([
    expect.stringContaining('the model "constructor" has no price'),
  ]);
  @Agent()
  class Switcher {
    @Strategy() go(input: string, ctx: RunContext) {
      return ctx.requestLLM(input, { model: dear });
    }
  }
  const app = await boot({ agents: [Switcher] }, { model: looping(), features });
  await expect(app.agent(Switcher).run('Go')).rejects.toMatchObject({ code: 'UNPRICED_MODEL' });
  expect(dear.requests).toEqual([]);
});

test('a model that reports no usage is not free', async () => {
  const app = await boot(
    { agents: [Worker] },
    { model: mockModel(() => calling('ping')), features: [budget({ tokens: 500 })] },
  );
  await expect(app.agent(Worker).run('Go')).rejects.toThrow(BudgetExceededError);
});

test('time adds up over pauses without them, and cuts short what is under way', async () => {
  const clock = new FakeClock();
  const hanging = gate();
  const model = mockModel((request) => {
    if (model.requests.length > 3) return (hanging.open(request.signal), forever() as never);
    clock.advance(300);
    return calling('pay');
  });
  const app = await Test.createTestingModule({ agents: [Worker] }, { model, features: [budget({ timeMs: 1000 })] })
    .overrideProvider(Clock)
    .useValue(clock)
    .compile();
  const run = await app.agent(Worker).start('Go');
  await run.outcome();
  let outcome;
  for (let pause = 0; pause < 3; pause++) {
    expect(await (outcome ?? run.outcome())).toMatchObject({ status: 'waiting' });
    clock.advance(3 * 86_400_000);
    outcome = approve(run);
  }
  const signal = (await hanging.opened) as AbortSignal;
  clock.advance(99);
  await new Promise(setImmediate);
  expect(signal.aborted).toBe(false);
  clock.advance(1);
  expect(await outcome).toMatchObject({ error: { resource: 'timeMs', spent: 1000 } });
  expect(signal.aborted).toBe(true);
});

test.each([{}, { tokens: NaN }, { timeMs: 0 }, { cost: 1, prices: { a: { input: 1 } } }])(
  'budget(%j) is refused',
  (options) => {
    expect(() => budget(options as never)).toThrow(/^budget: /);
  },
);

describe('a reply that is paid for and then thrown away', () => {
  const blockAll = guardrails({ output: [() => ({ block: 'no' })] });
  const askTwice = { wrapModel: (request, next) => next(request).then(() => next(request)) };
  const stubborn = (options = {}) => {
    @Agent()
    class Stubborn {
      @Tool() ping() {}
      @Strategy() async go(input: string, ctx: RunContext) {
        for (;;) {
          await ctx.requestLLM(input, options).catch((error) => {
            if (error.code !== 'GUARDRAIL' && error.code !== 'TOOL_CHOICE') throw error;
          });
        }
      }
    }
    return Stubborn;
  };

  test.each([
    ['by a guardrail inside the budget', {}, [budget({ tokens: 600 }), blockAll]],
    ['by a guardrail outside it', {}, [blockAll, budget({ tokens: 600 })]],
    ['by a feature that asks again', {}, [budget({ tokens: 600 }), askTwice]],
    ['for ignoring the tool choice', { toolChoice: 'required' }, [budget({ tokens: 600 })]],
    ['for that, behind a cache', { toolChoice: 'required' }, [budget({ tokens: 600 }), responseCache()]],
  ])('%s counts', async (_, options, features) => {
    const Stubborn = stubborn(options);
    const model = mockModel(() => ({ text: 'Hi', usage }));
    const run = await (await boot({ agents: [Stubborn] }, { model, features })).agent(Stubborn).start('Go');
    expect(await run.outcome()).toMatchObject({ error: { code: 'BUDGET_EXCEEDED', spent: 600 } });
    expect([model.requests.length, (await run.steps())[0].usage.inputTokens]).toEqual([6, 480]);
  });

  test('counts by an estimate where the model reports no usage', async () => {
    const Stubborn = stubborn();
    const features = [budget({ tokens: 100 }), blockAll];
    const app = await boot({ agents: [Stubborn] }, { model: mockModel(() => 'Hi'), features });
    await expect(app.agent(Stubborn).run('Go')).rejects.toThrow(BudgetExceededError);
  });

  test('still counts after a retry', async () => {
    const model = mockModel(() => ({ text: 'Hi', usage }));
    const app = await boot({ agents: [Worker] }, { model, features: [budget({ tokens: 100 }), blockAll] });
    const run = await app.agent(Worker).start('Go');
    await run.outcome();
    await run.retry();
    expect(await run.outcome()).toMatchObject({ error: { code: 'BUDGET_EXCEEDED', spent: 100 } });
  });
});

test('cost goes by the model that a feature put in place', async () => {
  const dear = mockModel(() => ({ ...calling('ping'), usage: { inputTokens: 1e6 } }), { id: 'dear' });
  const prices = { mock: { input: 0, output: 0 }, dear: { input: 1, output: 1 } };
  const upgrade = { wrapModel: (request, next) => next({ ...request, model: dear }) };
  const app = await boot({ agents: [Worker] }, { model: looping(), features: [budget({ cost: 2, prices }), upgrade] });
  await expect(app.agent(Worker).run('Go')).rejects.toThrow('"cost" budget: 2 of 2');
});
