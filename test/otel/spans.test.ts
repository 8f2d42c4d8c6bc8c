import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SpanKind, SpanStatusCode } from '@opentelemetry/api';
import fc from 'fast-check';
import {
  Action,
  Agent,
  Edge,
  FINISH,
  Goal,
  ModelError,
  Node,
  nodes,
  RunContext,
  Strategy,
  Subgraph,
  tool,
} from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { mockModel } from 'heddle/testing';
import { boot, calling, forever, gate } from '../support/boot';
import { inSpan, mark, named, outline, parentOf, pathOf, pause, pay, spans, start, Support, traced } from './support';

test('a run is a tree under the span of its caller, with the right span active in tools and models', async () => {
  const usage = { inputTokens: 10, outputTokens: 3, cachedTokens: 4 };
  const agent = await start(
    [Support],
    ({ messages }) => (mark('http'), messages.length === 1 ? { ...calling('find'), usage } : 'Shipped.'),
  );
  await inSpan('request', () => agent.run('Where?', { sessionId: 's1' }));
  expect(outline()).toEqual([
    'request',
    '  invoke_agent Support',
    '    chat m1',
    '      http',
    '    execute_tool find',
    '      query',
    '    chat m1',
    '      http',
  ]);
  expect(parentOf(named('chat m1')).name).toMatch(/^strategy /);
  expect(named('chat m1').kind).toBe(SpanKind.CLIENT);
  expect(named('chat m1').attributes).toMatchObject({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'mock',
    'gen_ai.request.model': 'm1',
    'gen_ai.request.temperature': 0.2,
    'gen_ai.conversation.id': 's1',
    'gen_ai.response.finish_reasons': ['tool_call'],
    'gen_ai.usage.input_tokens': 10,
    'gen_ai.usage.output_tokens': 3,
    'gen_ai.usage.cache_read.input_tokens': 4,
  });
});

test.each(['memory', 'sqlite'])(
  "on the %s store, runs queued in one session stay in their own callers' traces",
  async (kind) => {
    const folder = mkdtempSync(join(tmpdir(), 'heddle-otel-'));
    const store = kind === 'sqlite' ? sqliteStore(join(folder, 'runs.db')) : undefined;
    const app = await boot(
      { agents: [Support] },
      { model: mockModel(() => pause(5).then(() => 'Hi')), store, features: [traced()] },
    );
    const run = () => app.agent(Support).run('Hi', { sessionId: 's' });
    await Promise.all([inSpan('first', run), inSpan('second', run), run()]);
    const agents = spans.filter(({ name }) => name === 'invoke_agent Support');
    expect(agents.map((span) => parentOf(span)?.name).sort()).toEqual(['first', 'second', undefined]);
    await app.close();
    rmSync(folder, { recursive: true });
  },
);

test('concurrent tools and sub-agents nest rightly whatever order they end in', async () => {
  const work = tool({ name: 'work', execute: ({ n, ms }) => pause(ms).then(() => mark(`inside ${n}`)) });
  @Agent({ tools: [work] })
  class Helper {}
  @Agent({ tools: [Helper], parallelTools: true })
  class Boss {}
  const agent = await start([Boss, Helper], ({ messages, tools, lastText }) => {
    if (messages.length > 1) return 'Done';
    if (tools[0].name === 'work') return calling('work', JSON.parse(lastText));
    return {
      toolCalls: JSON.parse(lastText).map((ms, n) => ({ name: 'Helper', args: { input: JSON.stringify({ n, ms }) } })),
    };
  });
  const holds = async (delays) => {
    spans.length = 0;
    await agent.run(JSON.stringify(delays));
    const helper = (n) => [
      'execute_tool Helper',
      '  invoke_agent Helper',
      '    chat m1',
      '    execute_tool work',
      `      inside ${n}`,
      '    chat m1',
    ];
    expect(outline()).toEqual([
      'invoke_agent Boss',
      ...['chat m1', ...delays.flatMap((_, n) => helper(n)), 'chat m1'].map((line) => `  ${line}`),
    ]);
  };
  await fc.assert(fc.asyncProperty(fc.array(fc.nat(8), { minLength: 2, maxLength: 12 }), holds), {
    seed: 3,
    numRuns: 15,
  });
});

test('a run that waits ends its spans, and resumes under whoever answered with nothing repeated', async () => {
  @Agent({ tools: [Support] })
  class Boss {}
  const agent = await start([Boss, Support], [calling('Support', { input: 'Pay' }), calling('pay'), 'Paid', 'Done']);
  const run = await agent.start('Pay');
  const { pending } = await run.outcome();
  expect(spans.every(({ ended }) => ended)).toBe(true);
  expect(named('invoke_agent Support').attributes['heddle.outcome']).toBe('waiting');
  spans.length = 0;
  await inSpan('answer', () => run.answer(pending[0].id, { approved: true }));
  await run.outcome();
  expect(outline()).toEqual([
    'answer',
    '  invoke_agent Boss',
    '    execute_tool Support',
    '      invoke_agent Support',
    '        execute_tool pay',
    '        chat m1',
    '    chat m1',
  ]);
  expect(named('invoke_agent Boss').attributes).toMatchObject({ 'heddle.resumed': true, 'heddle.run.id': run.id });
});

test('a cancelled run ends the span of a model that never answers', async () => {
  const asked = gate();
  const run = await (await start([Support], () => (asked.open(), forever()))).start('Hi');
  await asked.opened;
  await run.cancel();
  await run.outcome();
  expect(spans.map(({ attributes, status }) => [attributes['heddle.outcome'], status.code])).toEqual(
    Array(3).fill(['cancelled', SpanStatusCode.UNSET]),
  );
});

test('a failure marks its spans, and ends those of the branches that it stopped', async () => {
  @Agent()
  class Fan {
    @Strategy()
    run(_: string, ctx: RunContext) {
      return ctx.parallel([(branch) => branch.requestLLM('slow'), (branch) => branch.requestLLM('bad')]);
    }
  }
  const agent = await start([Fan], ({ lastText }) =>
    lastText === 'slow' ? forever() : new ModelError('rateLimit', 'Slow down'),
  );
  await expect(agent.run('Go')).rejects.toThrow('Slow down');
  expect(spans.map(({ attributes }) => attributes['error.type'] ?? attributes['heddle.outcome'])).toEqual([
    'ModelError.rateLimit',
    'ModelError.rateLimit',
    'stopped',
    'ModelError.rateLimit',
  ]);
  expect(spans[0].status.code).toBe(SpanStatusCode.ERROR);
});

test('a feature that only a sub-agent lists ends its spans when the run waits', async () => {
  @Agent({ tools: [pay], features: [traced()] })
  class Payer {}
  @Agent({ tools: [Payer] })
  class Boss {}
  const app = await boot(
    { agents: [Boss, Payer] },
    { model: mockModel([calling('Payer', { input: 'Pay' }), calling('pay')], { id: 'm1' }) },
  );
  await (await app.agent(Boss).start('Pay')).outcome();
  expect(outline()).toEqual(['invoke_agent Payer', '  chat m1']);
});

test('nodes, subgraphs, plans and actions have spans', async () => {
  class State {
    done = false;
  }
  @Agent({ state: State })
  class Planner {
    @Action({ belief: { done: true } })
    async finish(_: State, ctx: RunContext) {
      await ctx.requestLLM('Finish');
    }
    @Goal({ condition: { done: true } })
    report() {
      return 'Finished';
    }
  }
  @Subgraph()
  class Inner {
    @Node({ start: true })
    @Edge(FINISH)
    delegate(input: string, ctx: RunContext) {
      return ctx.runAgent(Planner, input);
    }
  }
  @Agent()
  class Graph {
    @Node({ start: true })
    @Edge('inner', { catch: RangeError, map: () => 'Go on' })
    @Edge(FINISH)
    first() {
      throw new RangeError('No');
    }
    @Node()
    @Edge(FINISH)
    inner = nodes.subgraph(Inner);
  }
  expect(await (await start([Graph, Planner], ['Ok'], { providers: [Inner] })).run('Go')).toBe('Finished');
  expect(pathOf(named('chat m1')).filter((name) => !name.startsWith('strategy'))).toEqual([
    'invoke_agent Graph',
    'node inner',
    'subgraph Inner',
    'node delegate',
    'invoke_agent Planner',
    'action finish',
    'chat m1',
  ]);
  expect(pathOf(named('plan Planner'))).toContain('invoke_agent Planner');
  expect(named('node first').attributes['error.type']).toBe('RangeError');
  expect(spans.filter(({ attributes }) => attributes['heddle.outcome'])).toEqual([]);
});
