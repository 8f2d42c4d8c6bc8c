import { Agent, Injectable, On, RunContext, textOf, Tool } from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, calling, collect, forever } from '../support/boot';

@Agent()
class Talker {
  @Tool() double(n: number, ctx: RunContext) {
    ctx.emit('progress', { n });
    return n * 2;
  }
}

const script = () => [
  { text: 'Let me see', ...calling('double', { n: 2 }), usage: { inputTokens: 3 } },
  { text: 'It is four', usage: { inputTokens: 4 } },
];
const talker = async (model, metadata = {}, options = {}) =>
  (await boot({ agents: [Talker], ...metadata }, { model, ...options })).agent(Talker);

test('a stream gives every event of the run in order', async () => {
  const events = await collect((await talker(mockModel(script()))).stream('go'));
  const request = (...deltas) => [
    'llmCallStarting',
    'llmStreamingStarting',
    ...deltas,
    'llmStreamingCompleted',
    'llmCallCompleted',
  ];
  const text = Array(3).fill('textDelta');
  expect(events.map(({ type }) => type)).toEqual([
    'agentStarting',
    'strategyStarting',
    ...request(...text, 'toolCallDelta'),
    'toolCallStarting',
    'custom',
    'toolCallCompleted',
    ...request(...text),
    'strategyCompleted',
    'agentCompleted',
    'agentClosing',
  ]);
  expect(events.at(-2)).toMatchObject({ output: 'It is four', usage: { inputTokens: 7 } });
  expect(events.map(({ seq }) => seq)).toEqual([...new Set(events.map(({ seq }) => seq))].sort());
});

test('the parts of different replies have different ids', async () => {
  const deltas = (await collect((await talker(mockModel(script()))).stream('go'))).filter(
    ({ type }) => type === 'textDelta',
  );
  const parts = new Map();
  for (const { partId, text } of deltas) parts.set(partId, (parts.get(partId) ?? '') + text);
  expect([...parts.values()]).toEqual(['Let me see', 'It is four']);
});

test('streamed and plain runs leave the same history', async () => {
  const histories = [];
  for (const go of [
    (agent, options) => agent.run('go', options),
    (agent, options) => collect(agent.stream('go', options)),
  ]) {
    const model = mockModel([...script(), 'More']);
    const agent = await talker(model);
    await go(agent, { sessionId: 's' });
    await agent.run('and?', { sessionId: 's' });
    histories.push(model.requests[2].messages.map(({ role, parts }) => ({ role, parts })));
  }
  expect(histories[0]).toHaveLength(5);
  expect(histories[1]).toEqual(histories[0]);
});

test('a model that cannot stream still gives its text as a delta', async () => {
  const model = { provider: 'own', id: 'own', generate: async () => ({ parts: [{ type: 'text', text: 'Whole' }] }) };
  expect((await collect((await talker(model)).stream('go'))).filter(({ type }) => type === 'textDelta')).toMatchObject([
    { text: 'Whole' },
  ]);
});

test("a sub-agent's text is not mixed into the stream", async () => {
  @Agent({ tools: [Talker] })
  class Boss {}
  const app = await boot(
    { agents: [Boss, Talker] },
    { model: mockModel([calling('Talker', { input: 'x' }), 'Inner', 'Outer']) },
  );
  expect((await collect(app.agent(Boss).stream('go'))).filter(({ type }) => type === 'textDelta')).toMatchObject([
    { text: 'Outer' },
  ]);
});

test('a failure is thrown after its events', async () => {
  const types = [];
  const reading = async () => {
    for await (const { type } of (await talker(mockModel([new Error('down')]))).stream('go')) types.push(type);
  };
  await expect(reading()).rejects.toThrow('down');
  expect(types.slice(-4)).toEqual(['llmStreamingFailed', 'llmCallFailed', 'agentExecutionFailed', 'agentClosing']);
});

test('leaving the loop cancels the run', async () => {
  const app = await boot({ agents: [Talker] }, { model: mockModel(forever) });
  for await (const event of app.agent(Talker).stream('go')) if (event.type === 'llmCallStarting') break;
  expect(await app.listRuns()).toMatchObject([{ status: 'cancelled' }]);
});

test('a handle gives the events from the start, or after a given one', async () => {
  const run = await (await talker(mockModel(script()))).start('go');
  await run.outcome();
  const events = await collect(run.events());
  expect(events[0].type).toBe('agentStarting');
  expect(await collect(run.events({ after: events[4].seq }))).toEqual(events.slice(5));
});

test('a listener that throws or rejects fails neither the run nor the other listeners', async () => {
  const warn = jest.spyOn(process, 'emitWarning').mockImplementation(() => {});
  @Injectable()
  class Audit {
    heard = [];
    @On('toolCallStarting') throws() {
      throw new Error('sync');
    }
    @On('toolCallStarting') async rejects() {
      throw new Error('async');
    }
    @On('toolCallStarting') @On('toolCallCompleted') hears({ type, toolArgs }) {
      this.heard.push([type, toolArgs]);
    }
  }
  const app = await boot({ providers: [Audit], agents: [Talker] }, { model: mockModel(script()) });
  expect(await app.agent(Talker).run('go')).toBe('It is four');
  expect(app.get(Audit).heard).toEqual([
    ['toolCallStarting', { n: 2 }],
    ['toolCallCompleted', { n: 2 }],
  ]);
  expect(warn).toHaveBeenCalledTimes(2);
  warn.mockRestore();
});

test("an agent's handlers and features apply to that agent alone", async () => {
  const heard = [];
  @Injectable()
  class Scoped {
    @On('agentStarting') hear({ agent }) {
      heard.push(`feature ${agent}`);
    }
  }
  @Agent({ features: [Scoped] })
  class Own {
    @On('agentStarting') hear({ agent }) {
      heard.push(`own ${agent}`);
    }
  }
  const app = await boot({ agents: [Own, Talker] }, { model: mockModel(() => 'Hi') });
  await Promise.all([app.agent(Own).run('go'), app.agent(Talker).run('go')]);
  expect(heard).toEqual(['feature Own', 'own Own']);
});

test('features wrap models and tools, the first outermost, and changed arguments are validated', async () => {
  @Injectable()
  class Inner {
    wrapModel(request, next) {
      return next({ ...request, maxTokens: request.maxTokens + 1 });
    }
    async wrapTool(call, next) {
      return `<${await next({ ...call, args: { n: call.args.n === 2 ? 10 : 'many' } })}>`;
    }
  }
  const outer = { wrapModel: (request, next) => next({ ...request, maxTokens: 5 }) };
  const model = mockModel([calling('double', { n: 2 }), calling('double', { n: 3 }), 'Done']);
  await (await talker(model, {}, { features: [outer, Inner] })).run('go');
  expect(model.requests[1]).toMatchObject({ maxTokens: 6, lastText: '<20>' });
  expect(model.requests[2].lastText).toMatch(/invalid[^]*n:/);
});

test('a secret reaches the tool, and neither the model nor the events', async () => {
  @Agent()
  class Leaky {
    @Tool() call(ctx: RunContext) {
      throw Object.assign(new Error(`401 for ${ctx.secrets.token}`), {
        config: { headers: { authorization: ctx.secrets.token } },
      });
    }
  }
  const model = mockModel([calling('call'), 'Done']);
  const events = await collect(
    (await boot({ agents: [Leaky] }, { model })).agent(Leaky).stream('go', { secrets: { token: 'tok-123456' } }),
  );
  expect(textOf(model.requests[1].messages.at(-1))).toBe('call failed: 401 for [secret token]');
  const { error } = events.find(({ type }) => type === 'toolCallFailed');
  expect(JSON.stringify([events, error.stack])).not.toContain('tok-123456');
});
