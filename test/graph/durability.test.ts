import fc from 'fast-check';
import {
  Agent,
  Clock,
  Edge,
  FINISH,
  InterruptedError,
  memoryStore,
  Node,
  nodes,
  onText,
  onToolCalls,
  Subgraph,
  TimeoutError,
  tool,
} from 'heddle';
import { FakeClock, mockModel, pathOf } from 'heddle/testing';
import { calling, forever } from '../support/boot';
import { answerAll, only, Shop, start, texts, until } from './support';

/** A store whose runs stop being written after `limit` entries, as if the process had died there. */
async function cutAt(type, input, limit, options = {}) {
  const whole = memoryStore();
  const first = await (await start(type, { ...options, store: whole })).agent.start(input);
  await first.outcome();
  const entries = await whole.read(first.id);
  const { id, sessionId, agent, state } = await whole.get(first.id);
  const store = memoryStore();
  const record = { id, sessionId, agent, status: 'queued', createdAt: 0, updatedAt: 0, state: { input: state.input } };
  await store.submit(record, entries.slice(0, typeof limit === 'function' ? limit(entries) : limit));
  const resume = async (later = type) => (await (await start(later, { ...options, store })).app.findRun(id)).outcome();
  return { entries, outcome: await first.outcome(), resume };
}

test('after a pause no finished node, when or map runs again, and storage and the saved input are back', async () => {
  const calls = [];
  @Agent()
  class Paused {
    @Node({ start: true })
    @Edge('ask', { when: () => calls.push('when'), map: () => ({ at: new Date(calls.push('map')) }) })
    first(_input, ctx) {
      ctx.storage.set('kept', calls.push('first'));
    }

    @Node({ idempotent: true })
    @Edge(FINISH)
    async ask({ at }, ctx) {
      return [await ctx.ask('Go?'), at.getTime(), ctx.storage.get('kept')];
    }
  }
  const { app, agent } = await start(Paused);
  expect((await answerAll(await agent.start(''), 'yes')).output).toEqual(['yes', 3, 1]);
  expect(calls).toEqual(['first', 'when', 'map']);
  expect(pathOf(app.events)).toEqual(['first', 'ask']);
  expect(app.eventsOf('nodeExecutionCompleted')).toHaveLength(2);
});

test.each([[undefined], [{ attempts: 3, delayMs: 0 }]])(
  'a node that a crash cut short goes to its error edge (retry: %j)',
  async (retry) => {
    let starts = 0;
    @Agent()
    class Payer {
      @Node({ start: true, retry })
      @Edge(FINISH)
      @Edge(FINISH, { catch: InterruptedError, map: (error) => `check ${error.where}` })
      pay() {
        return ++starts;
      }
    }
    const { resume } = await cutAt(Payer, '', (entries) => entries.findIndex(({ type }) => type === 'begin') + 1);
    expect(await resume()).toEqual({ status: 'finished', output: 'check Payer.pay' });
    expect(starts).toBe(1);
  },
);

test('a graph of every kind of node ends the same wherever its journal is cut', async () => {
  const long = (text) => text.padEnd(300, '.');
  @Subgraph({ tools: { selectFor: 'x' } })
  class Loop {
    @Node({ start: true }) @Edge('run', onToolCalls()) ask = nodes.requestLLM();
    @Node() @Edge('send') run = nodes.executeTools();
    @Node({ timeoutMs: 60_000 }) @Edge(FINISH, onText()) send = nodes.sendToolResults();
  }
  const echo = tool({
    name: 'echo',
    description: '',
    parameters: { type: 'object' },
    idempotent: true,
    execute: () => long('result'),
  });
  @Agent({ tools: [echo], idempotent: true })
  class Everything {
    @Node({ start: true }) @Edge('polish') fan = nodes.forEach(nodes.subgraph(Loop)).pick(() => 1);
    @Node() @Edge('fail') polish = nodes.retryWithFeedback(nodes.task(String), {
      check: (_text, ctx) => ({
        passed: texts(ctx.history.messages).some((text) => text.includes('rejected')),
        feedback: 'Again',
      }),
    });
    @Node({ retry: { attempts: 2, delayMs: 0 } })
    @Edge(FINISH)
    @Edge('end', { catch: RangeError, map: (_error, _ctx, input) => input })
    async fail(_input, ctx) {
      ctx.storage.set('tries', (ctx.storage.get('tries') ?? 0) + 1);
      throw new RangeError((await ctx.requestLLM('try')).text);
    }
    @Node() @Edge(FINISH) end = (input, ctx) => [input, ctx.storage.get('tries'), ...texts(ctx.history.messages)];
  }
  const model = mockModel(({ output, lastText, messages }) =>
    output ? { json: { tools: ['echo'] } } : lastText.length === 1 ? calling('echo') : long(`reply ${messages.length}`),
  );
  const options = { model, providers: [Loop] };
  const { entries, outcome } = await cutAt(Everything, ['a', 'b'], 0, options);
  expect(outcome.status).toBe('finished');
  for (let limit = 1; limit <= entries.length; limit++) {
    const { resume } = await cutAt(Everything, ['a', 'b'], limit, options);
    expect([limit, await resume()]).toEqual([limit, outcome]);
  }
});

test('any value comes back from the journal as it was handed on', async () => {
  @Agent({ idempotent: true })
  class Carrier {
    @Node({ start: true }) @Edge('wait') carry = (value) => value;
    @Node() @Edge(FINISH) wait = async (value, ctx) => (await ctx.ask('Go?')) && value;
  }
  const { agent } = await start(Carrier);
  const padding = 'x'.repeat(300);
  const lookalikes = [
    { '$heddle.quote': 'input' },
    { '$heddle.quote': 'none', value: 1 },
    { a: 1, '$heddle.quote': 'input' },
  ];
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(padding, ...lookalikes, [padding, ...lookalikes], [padding, lookalikes[2]]),
  );
  const holds = async (sent) => expect((await answerAll(await agent.start(sent), 'yes')).output).toEqual(sent);
  await fc.assert(fc.asyncProperty(value, holds), { seed: 3, numRuns: 80 });
});

test('a long reply, result or input is stored once however many edges carry it', async () => {
  const [question, answer, id] = ['q', 'a', 'i'].map((letter) => letter.repeat(5000));
  @Agent({ tools: [Shop] })
  class Relay {
    @Node({ start: true }) @Edge('ask') pass = (text) => text;
    @Node() @Edge('run', onToolCalls()) ask = nodes.requestLLM();
    @Node() @Edge('send') run = nodes.executeTools();
    @Node() @Edge('measure') send = nodes.sendToolResults();
    @Node() @Edge(FINISH) measure = (reply) => reply.text.length;
  }
  const model = mockModel(({ lastText }) => (lastText === question ? calling('find', { id }) : answer));
  const { entries, resume } = await cutAt(Relay, question, (all) => all.length - 3, { model });
  const copies = (text) =>
    entries
      .map(({ data }) => data)
      .join()
      .split(text).length - 1;
  expect([question, answer, `"${id}`, `order ${id}`].map(copies)).toEqual([1, 1, 1, 1]);
  expect((await resume()).output).toBe(5000);
});

test('a journal that leads to a node which is gone is a divergence', async () => {
  @Agent({ id: 'same' })
  class Before {
    @Node({ start: true }) @Edge('old') work = String;
    @Node() @Edge(FINISH) old = String;
  }
  @Agent({ id: 'same' })
  class After extends only(String) {}
  const { resume } = await cutAt(Before, '', 3);
  expect((await resume(After)).error.message).toMatch('the journal leads to the node "old", which After no longer has');
});

test('run.retry() after an edge failed tries the edges again, not the node', async () => {
  let [charges, open] = [0, false];
  @Agent()
  class Charger {
    @Node({ start: true }) @Edge(FINISH, { when: () => open }) charge = () => ++charges;
  }
  const run = await (await start(Charger)).agent.start('');
  expect((await run.outcome()).error.code).toBe('NO_EDGE');
  await run.retry();
  expect((await run.outcome()).error.code).toBe('NO_EDGE');
  open = true;
  await run.retry();
  expect(await run.outcome()).toEqual({ status: 'finished', output: 1 });
});

describe('retry and timeout', () => {
  const withClock = (type, clock) =>
    start(type, { override: (builder) => builder.overrideProvider(Clock).useValue(clock) });

  test('attempts back off on the clock and share one idempotency key', async () => {
    const clock = new FakeClock();
    const tries = [];
    const flaky = (_input, ctx) =>
      tries.push([clock.now(), ctx.idempotencyKey]) < 4 ? Promise.reject(new Error('busy')) : 'ok';
    @Agent()
    class Flaky extends only(flaky, { retry: { attempts: 4, delayMs: 100, maxDelayMs: 300 } }) {}
    const { app, agent } = await withClock(Flaky, clock);
    const output = agent.run('');
    for (const [index, ms] of [100, 200, 300].entries()) {
      await until(() => app.eventsOf('nodeExecutionRetrying').length > index);
      clock.advance(ms);
    }
    expect(await output).toBe('ok');
    expect(tries).toEqual([0, 100, 300, 600].map((at) => [at, tries[0][1]]));
  });

  test('an error that "when" refuses is not retried', async () => {
    const work = jest.fn().mockRejectedValueOnce(new Error('busy')).mockRejectedValue(new Error('denied'));
    @Agent()
    class Picky extends only(work, { retry: { attempts: 5, delayMs: 0, when: (error) => error.message === 'busy' } }) {}
    await expect((await start(Picky)).agent.run('')).rejects.toThrow('denied');
    expect(work).toHaveBeenCalledTimes(2);
  });

  test('a timeout aborts the node and can be routed', async () => {
    const clock = new FakeClock();
    let signal;
    @Agent()
    class Slow {
      @Node({ start: true, timeoutMs: 50 })
      @Edge(FINISH)
      @Edge(FINISH, { catch: TimeoutError, map: (error) => error.where })
      wait = (_input, ctx) => (signal = ctx.signal) && forever();
    }
    const output = (await withClock(Slow, clock)).agent.run('');
    await until(() => signal);
    clock.advance(50);
    expect([await output, signal.aborted]).toEqual(['Slow.wait', true]);
  });

  test('cancellation is neither retried nor caught', async () => {
    const [work, caught] = [jest.fn(), jest.fn()];
    work.mockImplementation(
      (_input, { signal }) =>
        new Promise((_, reject) => signal.addEventListener('abort', () => reject(new Error('aborted')))),
    );
    @Agent()
    class Stubborn {
      @Node({ start: true, retry: { attempts: 3, delayMs: 0 } })
      @Edge(FINISH)
      @Edge(FINISH, { catch: Error, map: caught })
      wait = work;
    }
    const run = await (await start(Stubborn)).agent.start('');
    await until(() => work.mock.calls.length > 0);
    await run.cancel();
    expect((await run.outcome()).status).toBe('cancelled');
    expect([work.mock.calls.length, caught.mock.calls.length]).toEqual([1, 0]);
  });
});
