import {
  Agent,
  AskExpiredError,
  Clock,
  Injectable,
  NotPendingError,
  RunContext,
  RunWaitingError,
  Strategy,
  Tool,
  memoryStore,
} from 'heddle';
import { FakeClock, mockModel } from 'heddle/testing';
import { z } from 'zod';
import { boot, calling, collect, problemsOf } from '../support/boot';

@Injectable()
class Bank {
  log = [];
  @Tool() balance() {
    this.log.push('balance');
    return 100;
  }
  @Tool({ approval: true, approvalTimeoutMs: 60_000 }) pay(cents: number) {
    this.log.push(`pay ${cents}`);
    return 'paid';
  }
  @Tool({
    approval(args: { cents: number }) {
      if (args.cents === 13) throw new Error('unlucky');
      return args.cents > 50;
    },
  })
  tip(cents: number) {
    this.log.push(`tip ${cents}`);
  }
}

@Agent({ tools: [Bank] })
class Teller {}

async function start(replies, { agents = [Teller], providers = [], ...options } = {}) {
  const model = mockModel(replies);
  const app = await boot({ providers: [Bank, ...providers], agents }, { model, ...options });
  const run = await app.agent(agents[0]).start('go');
  const outcome = await run.outcome();
  return { app, model, run, outcome, pending: outcome.pending, log: app.get(Bank).log };
}

test('a call waits for approval, and then runs once', async () => {
  const { run, pending, log, model } = await start([calling('pay', { cents: 5 }), 'Done']);
  expect(pending).toMatchObject([{ kind: 'approval', toolName: 'pay', toolArgs: { cents: 5 } }]);
  expect([await run.status(), log]).toEqual(['waiting', []]);
  await run.answer(pending[0].id, { approved: true });
  expect(await run.outcome()).toEqual({ status: 'finished', output: 'Done' });
  expect([log, model.requests.length]).toEqual([['pay 5'], 2]);
});

test('the model sees why a call was denied', async () => {
  const { run, pending, log, model } = await start([calling('pay', { cents: 5 }), 'Sorry']);
  await run.answer(pending[0].id, { approved: false, reason: 'Not today' });
  await run.outcome();
  expect(log).toEqual([]);
  expect(model.requests[1].lastText).toContain('Not today');
});

test('run() throws when a person is needed, and stream() ends with what is pending', async () => {
  const app = await boot(
    { providers: [Bank], agents: [Teller] },
    { model: mockModel(() => calling('pay', { cents: 1 })) },
  );
  const error = await app
    .agent(Teller)
    .run('go')
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(RunWaitingError);
  expect(await (await app.findRun(error.runId)).pending()).toEqual(error.pending);
  expect((await collect(app.agent(Teller).stream('go'))).at(-2)).toMatchObject({
    type: 'agentWaiting',
    pending: [{ toolName: 'pay' }],
  });
});

test('of racing answers exactly one counts', async () => {
  const { app, run, pending, log } = await start([calling('pay', { cents: 5 }), 'Done']);
  const handles = await Promise.all(Array.from({ length: 10 }, () => app.findRun(run.id)));
  const results = await Promise.allSettled(handles.map((handle) => handle.answer(pending[0].id, { approved: true })));
  expect(results.filter(({ reason }) => reason instanceof NotPendingError)).toHaveLength(9);
  expect((await run.outcome()).status).toBe('finished');
  expect(log).toEqual(['pay 5']);
});

test.each([[{ approved: 'yes' }], [true], [undefined], [{}]])(
  'the answer %j is refused and the run keeps waiting',
  async (answer) => {
    const { run, pending } = await start([calling('pay', { cents: 5 })]);
    await expect(run.answer(pending[0].id, answer)).rejects.toMatchObject({ code: 'INVALID_VALUE' });
    expect(await run.outcome()).toEqual({ status: 'waiting', pending });
  },
);

test.each([[[0, 1]], [[1, 0]]])(
  'the calls of one reply pause together and run in order, answered %j',
  async (order) => {
    const calls = [
      { name: 'balance' },
      { name: 'pay', args: { cents: 1 } },
      { name: 'tip', args: { cents: 2 } },
      { name: 'nope' },
      { name: 'tip', args: { cents: 60 } },
    ];
    const { run, pending, log, model } = await start([{ toolCalls: calls }, 'Done']);
    expect(pending.map((item) => item.toolArgs.cents)).toEqual([1, 60]);
    expect(log).toEqual(['balance']);
    await run.answer(pending[order[0]].id, { approved: true });
    expect(await run.outcome()).toEqual({ status: 'waiting', pending: [pending[order[1]]] });
    await run.answer(pending[order[1]].id, { approved: true });
    expect((await run.outcome()).status).toBe('finished');
    expect(log).toEqual(['balance', 'pay 1', 'tip 2', 'tip 60']);
    expect(model.requests[1].messages.at(-1).parts.map((part) => part.name)).toEqual(calls.map((call) => call.name));
  },
);

test('answers given at once all take effect', async () => {
  const { run, pending, log } = await start([
    { toolCalls: [1, 2, 3].map((cents) => ({ name: 'pay', args: { cents } })) },
    'Done',
  ]);
  await Promise.all(pending.map(({ id }) => run.answer(id, { approved: true })));
  expect((await run.outcome()).status).toBe('finished');
  expect(log).toEqual(['pay 1', 'pay 2', 'pay 3']);
});

test.each([
  [5, 'finished'],
  [60, 'waiting'],
  [13, 'waiting'],
])('a rule decides, and one that throws asks: %i cents', async (cents, status) => {
  expect((await start([calling('tip', { cents }), 'Done'])).outcome.status).toBe(status);
});

test('an approval inside a sub-agent pauses the whole run', async () => {
  @Agent({ tools: [Teller] })
  class Boss {}
  const script = [calling('Teller', { input: 'pay' }), calling('pay', { cents: 9 }), 'Paid', 'All done'];
  const { run, pending, log } = await start(script, { agents: [Boss, Teller] });
  expect(log).toEqual([]);
  await run.answer(pending[0].id, { approved: true });
  expect(await run.outcome()).toEqual({ status: 'finished', output: 'All done' });
  expect(log).toEqual(['pay 9']);
});

test('an approval that expires is denied', async () => {
  const clock = new FakeClock();
  const { run, pending, log, model } = await start([calling('pay', { cents: 5 }), 'Too late'], {
    providers: [{ provide: Clock, useValue: clock }],
  });
  clock.advance(60_000);
  await expect(run.answer(pending[0].id, { approved: true })).rejects.toThrow(NotPendingError);
  expect(await run.outcome()).toEqual({ status: 'finished', output: 'Too late' });
  expect([log, model.requests[1].lastText]).toEqual([[], expect.stringContaining('in time')]);
});

test('a later message in the session does not overtake a waiting run', async () => {
  const model = mockModel([calling('pay', { cents: 5 }), 'First', 'Second']);
  const agent = (await boot({ providers: [Bank], agents: [Teller] }, { model })).agent(Teller);
  const [first, second] = [await agent.start('one', { sessionId: 's' }), await agent.start('two', { sessionId: 's' })];
  const { pending } = await first.outcome();
  expect(await second.status()).toBe('queued');
  await first.answer(pending[0].id, { approved: true });
  expect((await second.outcome()).output).toBe('Second');
});

test('what runs is what the person approved', async () => {
  let cents = 5;
  @Agent({ tools: [Bank] })
  class Shifty {
    @Strategy({ idempotent: true }) go(_input: string, ctx: RunContext) {
      return ctx.executeTools([{ id: 'a', name: 'pay', args: { cents } }]);
    }
  }
  const { run, pending, log } = await start([], { agents: [Shifty] });
  cents = 5000;
  await run.answer(pending[0].id, { approved: true });
  await run.outcome();
  expect(log).toEqual(['pay 5']);
});

describe('ctx.ask', () => {
  const cleanups = [];
  @Agent()
  class Asker {
    @Strategy({ idempotent: true }) async go(_input: string, ctx: RunContext) {
      try {
        const { size } = await ctx.ask(
          'Which size?',
          z.object({ size: z.number().refine((n) => n % 2 === 0, 'must be even') }),
          { timeoutMs: 1000 },
        );
        return `size ${size}`;
      } catch (error) {
        return error instanceof AskExpiredError ? 'nobody came' : 'unexpected';
      } finally {
        cleanups.push('finally');
      }
    }
  }

  test('validates the answer, and pauses without running finally', async () => {
    const store = memoryStore();
    const { app, run, pending } = await start([], { agents: [Asker], store });
    expect([pending[0].question, cleanups]).toEqual(['Which size?', []]);
    await expect(run.answer(pending[0].id, { size: 'big' })).rejects.toThrow(/size/);
    await run.answer(pending[0].id, { size: 3 });
    const [again] = (await run.outcome()).pending;
    expect(again.problem).toContain('must be even');
    await app.close();

    const found = await (await boot({ agents: [Asker] }, { store })).findRun(run.id);
    await found.answer(again.id, { size: 4 });
    expect([(await found.outcome()).output, cleanups]).toEqual(['size 4', ['finally']]);
  });

  test('throws once the question expires', async () => {
    const clock = new FakeClock();
    const { run } = await start([], { agents: [Asker], providers: [{ provide: Clock, useValue: clock }] });
    clock.advance(1000);
    expect((await run.outcome()).output).toBe('nobody came');
  });
});

test('pausing in code that is not idempotent is reported at startup where it can be seen', async () => {
  @Agent({ tools: [Teller] })
  class Indirect {
    @Strategy() go() {}
  }
  @Agent()
  class Asks {
    @Strategy() go(input: string, ctx: RunContext) {
      return ctx.ask(input);
    }
  }
  expect(await problemsOf({ providers: [Bank], agents: [Indirect, Asks, Teller] }, { model: mockModel() })).toEqual([
    expect.stringMatching(/^Indirect.go: Bank.pay needs approval.*idempotent: true/),
    expect.stringMatching(/^Asks.go: it calls ctx.ask.*idempotent: true/),
  ]);
});

test('and otherwise fails the run, naming the flag', async () => {
  const confirm = (run) => run.ask('Sure?');
  @Agent()
  class Hidden {
    @Tool() check(ctx: RunContext) {
      return confirm(ctx);
    }
  }
  const { outcome } = await start([calling('check')], { agents: [Hidden] });
  expect(outcome.error.message).toMatch(/Hidden.check cannot wait.*idempotent: true/);
});
