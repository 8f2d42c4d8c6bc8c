import { inspect } from 'node:util';
import { Agent, AgentRef, InjectAgent, Injectable, On, RunContext, Strategy, Tool } from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, calling, collect, forever } from '../support/boot';

@Agent()
class Plain {}

describe('an injected agent on the session of the run that calls it', () => {
  async function bootWith(call) {
    @Agent()
    class Outer {
      constructor(@InjectAgent(Plain) private readonly plain: AgentRef) {}
      @Tool() async delegate(ctx: RunContext) {
        await Promise.resolve();
        await call(this.plain, { sessionId: ctx.sessionId });
      }
    }
    const model = mockModel(() => 'ok').when('outer', calling('delegate'));
    const app = await boot({ agents: [Plain, Outer] }, { model });
    return { app, run: () => app.agent(Outer).run('outer', { sessionId: 's' }) };
  }

  test.each([
    ['run', (agent, options) => agent.run('inner', options)],
    ['stream', (agent, options) => collect(agent.stream('inner', options))],
  ])('is refused by %s, which would wait forever', async (_, call) => {
    await expect((await bootWith(call)).run()).rejects.toThrow(/own session.*ctx\.runAgent/);
  });

  test('can be queued, and other callers still take their turn', async () => {
    const { app, run } = await bootWith((agent, options) => agent.start('inner', options));
    expect(await Promise.all([run(), app.agent(Plain).run('next', { sessionId: 's' })])).toEqual(['ok', 'ok']);
  });
});

test("a secret is hidden in the caller's error, and in the keys and URLs of events", async () => {
  class Refused extends Error {}
  @Agent()
  class Leaky {
    @Strategy() go(_input: string, ctx: RunContext) {
      const { token } = ctx.secrets;
      ctx.emit('seen', { [token]: new URL(`https://shop.example/?key=${token}`) });
      throw Object.assign(new Refused('No'), { config: { headers: { authorization: token } } });
    }
  }
  const app = await boot({ agents: [Leaky] });
  const run = await app.agent(Leaky).start('go', { secrets: { token: 'tok-123456' } });
  const { error } = await run.outcome();
  expect(error).toBeInstanceOf(Refused);
  const shown = inspect([error, await collect(run.events())], { depth: 10 });
  expect(shown).toContain('key=[secret token]');
  expect(shown).not.toContain('tok-123456');
});

test('listeners hear once that a waiting run was cancelled', async () => {
  @Agent()
  class Asker {
    heard = 0;
    @Strategy({ idempotent: true }) go(question: string, ctx: RunContext) {
      return ctx.ask(question);
    }
    @On('agentCancelled') note() {
      this.heard++;
    }
  }
  const app = await boot({ agents: [Asker] });
  const run = await app.agent(Asker).start('Why?');
  await run.outcome();
  await Promise.all([run.cancel(), run.cancel()]);
  expect(app.get(Asker).heard).toBe(1);
});

test('a listener that hangs does not hold close() past its timeout', async () => {
  @Injectable()
  class Stuck {
    @On('agentCompleted') hang() {
      return forever();
    }
  }
  const app = await boot({ agents: [Plain], providers: [Stuck] }, { model: mockModel(['ok']) });
  await app.agent(Plain).run('go');
  await expect(app.close({ timeoutMs: 10 })).resolves.toBeUndefined();
});

test('an outcome that does not wait has nothing pending', async () => {
  const app = await boot({ agents: [Plain] }, { model: mockModel(['ok']) });
  const outcome = await (await app.agent(Plain).start('go')).outcome();
  expect([outcome, outcome.pending]).toEqual([{ status: 'finished', output: 'ok' }, []]);
});

test('an undefined input is refused, and data that resembles a message is sent as JSON', async () => {
  const app = await boot({ agents: [Plain] }, { model: mockModel(({ lastText }) => lastText) });
  await expect(app.agent(Plain).run(undefined)).rejects.toThrow('The input is undefined');
  const order = { role: 'mechanic', parts: ['wheel'] };
  expect(JSON.parse(await app.agent(Plain).run(order))).toEqual(order);
});

test('runs pause, resume and close under fake timers', async () => {
  @Agent()
  class Payer {
    @Tool({ approval: true }) pay() {}
  }
  jest.useFakeTimers();
  try {
    const app = await boot({ agents: [Payer] }, { model: mockModel([calling('pay'), 'Paid']) });
    const run = await app.agent(Payer).start('go');
    await run.answer((await run.outcome()).pending[0].id, { approved: true });
    expect((await run.outcome()).output).toBe('Paid');
    await app.close();
  } finally {
    jest.useRealTimers();
  }
});

test.each([
  ['s1', 'object of options'],
  [{ userId: 'ann' }, 'no option "userId"'],
  [{ sessionId: 7 }, '"sessionId" must be a string'],
  [{ user: '' }, '"user" must be a string'],
])('a run is refused the options %j before it starts', async (options, message) => {
  const app = await boot({ agents: [Plain] }, { model: mockModel() });
  await expect(app.agent(Plain).run('Hi', options)).rejects.toThrow(message);
  expect(await app.listRuns()).toEqual([]);
});

test('an approval that is answered with a bare true says what to send, and still waits', async () => {
  @Agent()
  class Clerk {
    @Tool({ approval: true }) pay() {}
  }
  const app = await boot({ agents: [Clerk] }, { model: mockModel([calling('pay')]) });
  const run = await app.agent(Clerk).start('Pay');
  const { pending } = await run.outcome();
  await expect(run.answer(pending[0].id, true)).rejects.toThrow('Answer { approved: true }');
  expect(await run.status()).toBe('waiting');
});

test('code that reads a secret which this process lacks fails the run, and retry() can supply it', async () => {
  const sent = [];
  @Agent()
  class Clerk {
    @Tool({ approval: true }) pay(ctx: RunContext) {
      sent.push([ctx.secrets.neverGiven, `Bearer ${ctx.secrets.token}`]);
    }
  }
  const secrets = { token: 'hunter2-secret' };
  const app = await boot({ agents: [Clerk] }, { model: mockModel([calling('pay'), 'Paid.']) });
  const started = await app.agent(Clerk).start('Pay', { secrets });
  const { pending } = await started.outcome();
  const run = await app.findRun(started.id);
  await run.answer(pending[0].id, { approved: true });
  expect((await run.outcome()).error).toMatchObject({ code: 'SECRET_MISSING' });
  await run.retry({ secrets });
  expect((await run.outcome()).output).toBe('Paid.');
  expect(sent).toEqual([[undefined, 'Bearer hunter2-secret']]);
});
