import fc from 'fast-check';
import { Agent, compression, RunContext, Strategy, tool, userMessage } from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, forever } from '../support/boot';
import { providerServer } from '../support/provider-server';

const MODELS = [
  ['openai', 'gpt-5.5', {}],
  ['openai', 'gpt-4o', { api: 'chat' }],
  ['anthropic', 'claude-opus-5-5', {}],
  ['anthropic', 'claude-haiku-4-5-20251001', {}],
  ['deepseek', 'deepseek-v4-flash', {}],
  ['gemini', 'gemini-3.8-flash', {}],
  ['mistral', 'mistral-large-latest', {}],
] as const;

const withoutParts = (type) => (messages) =>
  messages.map((m) => ({ ...m, parts: m.parts.filter((part) => part.type !== type) }));
const size = fc.integer({ min: 1, max: 4 });
const strategy = fc.oneof(
  size.map(compression.window),
  size.map(compression.chunked),
  size.map(compression.lastMessages),
  size.map((keep) => compression.olderTurns({ keep })),
  fc.constantFrom(compression.wholeHistory(), compression.since(0), compression.facts({ orders: 'Orders' })),
  fc.constantFrom('text', 'reasoning', 'toolCall', 'toolResult').map(withoutParts),
  fc.nat(255).map((bits) => (messages) => messages.filter((_, index) => bits & (1 << (index % 8)))),
);
const reply = fc.record({
  text: fc.constantFrom('', 'Words'),
  reasoning: fc.constantFrom(undefined, 'Thoughts'),
  calls: fc.nat(2),
});
const move = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({
      reply,
      run: fc.nat(2),
      input: fc.boolean(),
      switchTo: fc.option(fc.nat(MODELS.length - 1), { freq: 2 }),
    }),
  },
  { weight: 2, arbitrary: fc.record({ strategy }) },
  { weight: 1, arbitrary: fc.constantFrom({ abort: 'tool' }, { abort: 'request' }, { note: true }) },
);

let server;
beforeAll(async () => void (server = await providerServer()));
afterAll(() => server.close());

test.each(MODELS.map((model, index) => [...model, index]))(
  'a session is valid for %s/%s %j after any abort, trim or compression',
  async (_provider, _id, _options, index) => {
    const models = MODELS.map(([provider, id, options]) => server.model(provider, id, options));
    const summariser = mockModel(() => 'Summary: things happened', { record: false });
    let moves;
    let stop;

    async function play(ctx: RunContext, { reply, run, input, switchTo, strategy, abort, note }) {
      if (strategy) return ctx.history.compress(strategy, { model: summariser });
      if (note) return ctx.history.append(userMessage('By the way'));
      if (abort) {
        const aborted = new Promise((_, reject) => (stop = () => reject(new Error('Aborted'))));
        server.reply(
          abort === 'tool' ? { reasoning: 'Thoughts', toolCalls: [{ name: 'find' }, { name: 'hang' }] } : () => stop(),
        );
        const work = (inner) =>
          Promise.race([aborted, inner.requestLLM('Work').then(({ toolCalls }) => inner.executeTools(toolCalls))]);
        return expect(ctx.step('work', work)).rejects.toThrow('Aborted');
      }
      const toolCalls = Array.from({ length: reply.calls }, () => ({ name: 'find' }));
      server.reply({ ...reply, text: reply.calls === 0 ? 'Words' : reply.text, toolCalls });
      const continues = !input && ctx.history.messages.at(-1).role === 'tool';
      const answer = await ctx.requestLLM(continues ? [] : 'Go on', { model: models[switchTo ?? index] });
      await ctx.executeTools(answer.toolCalls.slice(0, run));
    }

    const tools = [
      tool({ name: 'find', execute: () => 'found' }),
      tool({ name: 'hang', execute: () => (stop(), forever()) }),
    ];
    @Agent({ systemPrompt: 'Rules', tools })
    class Player {
      @Strategy()
      async run(_, ctx: RunContext) {
        for (const next of moves) await play(ctx, next);
        return (await ctx.requestLLM('And now?')).text;
      }
    }
    const app = await boot({ agents: [Player] }, { model: models[index] });
    let sessions = 0;
    const property = fc.asyncProperty(
      fc.array(fc.array(move, { minLength: 2, maxLength: 6 }), { minLength: 1, maxLength: 2 }),
      async (runs) => {
        server.reset();
        const sessionId = `s${sessions++}`;
        for (moves of runs) expect(await app.agent(Player).run('', { sessionId })).toBe('OK');
        expect(server.refusals).toEqual([]);
        expect(JSON.stringify(server.last())).toContain('Rules');
      },
    );
    await fc.assert(property, { seed: 11 + index, numRuns: Number(process.env.HEDDLE_RUNS ?? 8) });
  },
);
