import {
  Agent,
  compression,
  Heddle,
  ModelError,
  Module,
  RunContext,
  Strategy,
  textOf,
  tool,
  userMessage,
} from 'heddle';
import { crashTest, mockModel } from 'heddle/testing';
import { setTimeout as sleep } from 'node:timers/promises';
import { calling } from '../support/boot';

/** `build` is given the list of effects, and returns the agents with the model's replies. */
const crashing = (build) =>
  crashTest(() => {
    const effects = [];
    const { agents, replies = [], contextLength, ...rest } = build(effects);
    const model = mockModel(replies, { contextLength });
    @Module({ agents })
    class AppModule {}
    const create = (options) => Heddle.create(AppModule, { ...options, model });
    return {
      create,
      agent: agents[0],
      input: 'Go',
      effects: () => effects,
      answer: () => ({ approved: true }),
      ...rest,
    };
  });

const strategy = (body, options = {}) => {
  @Agent(options)
  class Subject {
    @Strategy({ idempotent: true })
    run(_, ctx: RunContext) {
      return body(ctx);
    }
  }
  return Subject;
};

const conversation = (ctx) => ctx.history.messages.map(textOf);

describe('the helper', () => {
  test('finds an effect that is wrongly marked idempotent', async () => {
    const run = crashing((effects) => ({ agents: [strategy(() => effects.push('mail') && 'sent')] }));
    await expect(run).rejects.toThrow(
      /With a crash before the "done" entry of step 0.0, 'mail' happened 2 times, not 1/,
    );
  });

  test('finds an output that depends on the process', async () => {
    const run = crashing(() => {
      let starts = 0;
      return { agents: [strategy(() => ++starts)] };
    });
    await expect(run).rejects.toThrow('the run gave 2, where without the crash it gave 1');
  });

  test('says so when the run does not finish even without a crash', async () => {
    const run = crashing(() => ({ agents: [strategy((ctx) => ctx.ask('Why?'))], answer: undefined }));
    await expect(run).rejects.toThrow(/With no crash, the run waited for a person/);
  });
});

describe('a crash at any entry', () => {
  test('repeats no call among approvals, parallel calls and a sub-agent', async () => {
    for (const parallelTools of [false, true]) {
      const report = await crashing((effects) => {
        const pay = tool({
          name: 'pay',
          approval: ({ to }) => to !== 'c',
          execute: ({ to }) => void effects.push(to),
          undo() {},
        });
        @Agent({ tools: [pay] })
        class Clerk {}
        @Agent({ tools: [pay, Clerk], parallelTools })
        class Desk {}
        const calls = [
          ...['a', 'b', 'c'].map((to) => ({ name: 'pay', args: { to } })),
          { name: 'Clerk', args: { input: 'd' } },
        ];
        const replies = ({ lastText }) =>
          lastText === 'Go' ? { toolCalls: calls } : lastText === 'd' ? calling('pay', { to: 'd' }) : 'Paid';
        return { agents: [Desk, Clerk], replies };
      });
      expect(report).toEqual({ output: 'Paid', crashes: expect.any(Number), interrupted: expect.any(Number) });
      expect(report.interrupted).toBeGreaterThan(0);
      expect(report.crashes).toBeGreaterThan(report.interrupted);
    }
  });

  test('keeps storage, branches, caught failures and typed values', async () => {
    const body = async (ctx: RunContext) => {
      ctx.storage.set('when', new Date(5));
      const caught = await ctx
        .step('fail', () => Promise.reject(new RangeError('No')), { idempotent: true })
        .catch((error) => error.name);
      const branch = (name) => async (inner) => (
        inner.storage.set(name, new Set([name])),
        (await inner.requestLLM(name)).text
      );
      const texts = await ctx.parallel([branch('a'), branch('b')], { keep: () => 1 });
      const map = await ctx.step('map', () => new Map([[1n, Buffer.from('x')]]), { idempotent: true });
      return [caught, texts, map, ['when', 'a', 'b'].map((key) => ctx.storage.get(key)), conversation(ctx)];
    };
    const report = await crashing(() => ({ agents: [strategy(body)], replies: ({ lastText }) => `re ${lastText}` }));
    expect(report).toMatchObject({
      interrupted: 0,
      output: [
        'RangeError',
        ['re a', 're b'],
        expect.anything(),
        [new Date(5), undefined, new Set('b')],
        ['b', 're b'],
      ],
    });
  });

  test.each([600, undefined])(
    'leaves automatic compression as it would have been (contextLength %s)',
    async (contextLength) => {
      const read = tool({ name: 'read', idempotent: true, execute: ({ page }) => `page ${page} `.padEnd(500, '.') });
      const body = async (ctx: RunContext) => {
        let reply = await ctx.requestLLM('page 0 ');
        while (reply.toolCalls.length > 0) reply = await ctx.sendToolResults(await ctx.executeTools(reply.toolCalls));
        return conversation(ctx);
      };
      const replies = ({ lastText, messages }) => {
        if (messages.map(textOf).join('').length > 2400) return new ModelError('contextOverflow', 'Too long');
        if (lastText.includes('<transcript>')) return `Summary: ${lastText.match(/page \d/g)}`;
        const page = Number(lastText[5]) + 1;
        return page > 7 ? 'Read' : calling('read', { page });
      };
      const report = await crashing(() => ({ agents: [strategy(body, { tools: [read] })], replies, contextLength }));
      expect(report.output[1]).toMatch(/^A summary.*\n.*page 1,page 2/);
    },
  );

  test('neither loses nor repeats what a parallel call added around a compression', async () => {
    const note = (name, ms, act) =>
      tool({ name, idempotent: true, execute: async (_, ctx) => void (await sleep(ms), await act(ctx)) });
    const hold = (ctx, ms) => ctx.step('hold', () => sleep(ms), { idempotent: true });
    const tools = [
      note('early', 0, (ctx) => (ctx.history.append(userMessage('early')), hold(ctx, 20))),
      note('shrink', 4, (ctx) => ctx.history.compress(compression.window(1)).then(() => hold(ctx, 10))),
      note('late', 8, () => {}),
    ];
    const body = async (ctx: RunContext) => {
      await ctx.requestLLM('first');
      await ctx.executeTools((await ctx.requestLLM('call')).toolCalls, { parallel: true });
      await ctx.requestLLM([]);
      return conversation(ctx);
    };
    const replies = ['one', { toolCalls: tools.map(({ spec }) => ({ name: spec.name })) }, 'end'];
    const report = await crashing(() => ({ agents: [strategy(body, { tools })], replies }));
    expect(report.output).toEqual(['call', '', 'Done.\nDone.\nDone.', 'early', 'end']);
  });
});

describe('a crash at any entry leaves the output of', () => {
  const step = (ctx, name, body) => ctx.step(name, body, { idempotent: true });
  const slow = (inner) => sleep(2000, 'slow', { signal: inner.signal });
  const fails = () => Promise.reject(new Error('No'));
  const ask = async (ctx, text, options?) => (await ctx.requestLLM(text, options)).text;
  const long = (n) => `q${n} `.padEnd(500, '.');

  test.each([
    [
      'a race',
      async (ctx) => [
        await Promise.race([step(ctx, 'a', slow), step(ctx, 'b', () => 'quick')]),
        await ask(ctx, 'then'),
      ],
    ],
    [
      'a caught Promise.all',
      async (ctx) => [
        await Promise.all([step(ctx, 'a', slow), step(ctx, 'b', fails)]).catch(String),
        await ask(ctx, 'then'),
      ],
    ],
    [
      'a caught branch',
      async (ctx) => [
        await ctx.parallel([slow, (inner) => ask(inner, 'b').then(fails)]).catch(String),
        await ask(ctx, 'then'),
        conversation(ctx),
      ],
    ],
    [
      'a caught timeout',
      async (ctx) => [
        await ctx.step('a', slow, { idempotent: true, timeoutMs: 1 }).catch(({ code }) => code),
        await ask(ctx, 'then'),
      ],
    ],
    [
      'counters that chains share',
      async (ctx) => {
        const add = (inner) => inner.storage.set('n', (inner.storage.get('n') ?? 0) + 1);
        const chain = async (name) => (
          await step(ctx, name, add),
          add(ctx),
          await ask(ctx, name, { history: 'none' }),
          add(ctx)
        );
        await Promise.all([chain('a'), chain('b')]);
        return ctx.storage.get('n');
      },
    ],
    [
      'a tool whose own conversation is compressed',
      async (ctx) => [(await ctx.executeTools([{ id: '1', name: 'chat', args: {} }]))[0].text, conversation(ctx)],
    ],
    [
      'a kept branch that compressed, and a request on the side',
      async (ctx) => {
        await ask(ctx, long(0));
        await ctx.parallel(
          [
            async (inner) => {
              for (const n of [1, 2, 3, 4]) await ask(inner, long(n));
            },
          ],
          { keep: () => 0 },
        );
        for (const n of [5, 6, 7, 8]) ctx.history.append(userMessage(long(n)));
        ctx.history.append({ role: 'assistant', parts: [{ type: 'text', text: 'Noted' }] });
        return [await ask(ctx, 'aside', { history: 'read' }), conversation(ctx)];
      },
    ],
  ])('%s as it was', async (_, body) => {
    const execute = async (_args, ctx) => {
      const replies = [];
      for (const n of [1, 2, 3, 4, 5, 6]) replies.push(await ask(ctx, long(n)));
      return replies;
    };
    const replies = ({ lastText, messages }) =>
      lastText.includes('<transcript>') ? `Summary: ${lastText.match(/q\d/g)}` : `saw ${messages.length}`;
    const agents = [strategy(body, { tools: [tool({ name: 'chat', idempotent: true, execute })] })];
    expect(await crashing(() => ({ agents, replies, contextLength: 600 }))).toMatchObject({ interrupted: 0 });
  });
});
