import { Agent, budget, fallback, type RunContext, Strategy } from 'heddle';
import { useServer } from '../providers/fixtures';
import { boot, collect, gate } from '../support/boot';
import { events, failure, json } from '../support/provider-server';

const server = useServer();
const TEXT = 'word'.repeat(100);

@Agent()
class Plain {}

const chatStart = [{ choices: [{ index: 0, delta: { content: TEXT } }] }];
const responsesStart = [{ type: 'response.output_text.delta', output_index: 0, delta: TEXT }];
const claudeStart = [
  { type: 'message_start', message: { usage: { input_tokens: 700, cache_read_input_tokens: 300, output_tokens: 1 } } },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: TEXT } },
];
const usage = { input_tokens: 1000, output_tokens: 30 };

async function spentOn(model, features = []) {
  const run = await (await boot({ agents: [Plain] }, { model, features })).agent(Plain).start('Go');
  await collect(run.events()).catch(() => {});
  const { inputTokens, outputTokens } = (await run.steps())[0].usage;
  return [await run.status(), inputTokens, outputTokens];
}

test.each([
  ['breaks off, on Chat', 'deepseek', events(chatStart), 6, 104],
  ['breaks off, on Responses', 'openai', events(responsesStart), 6, 104],
  ['breaks off, on Messages', 'anthropic', events(claudeStart), 1000, 104],
  ['is reported as failed', 'openai', events([{ type: 'response.failed', response: { usage } }]), 1000, 30],
  ['is given up', 'anthropic', json({ content: [], stop_reason: 'schema_enforcement_failed', usage }), 1000, 30],
  ['never begins', 'openai', failure(500, 'Down'), 0, 0],
])('a reply that %s counts as far as it came', async (_, provider, reply, input, output) => {
  server.reply(reply);
  expect(await spentOn(server.model(provider, 'any', { maxRetries: 0 }))).toEqual(['failed', input, output]);
});

test('an attempt that broke off counts beside the one that answered, at the price of its own model', async () => {
  server.reply(events(claudeStart), 'Done');
  const options = { maxRetries: 0, streaming: false };
  const model = fallback(server.model('anthropic', 'main', options), server.model('deepseek', 'spare', options));
  let spent;
  const note = {
    wrapAgent: (input, next, ctx) => next(input).finally(() => (spent = ctx.spent.usageByModel)),
  };
  expect(await spentOn(model, [note])).toEqual(['finished', 1150, 124]);
  expect([...spent.keys()].sort()).toEqual(['main', 'spare']);
});

test('code that keeps asking after broken streams runs out of budget', async () => {
  @Agent({ features: [budget({ tokens: 2000 })] })
  class Stubborn {
    @Strategy() async go(input: string, ctx: RunContext) {
      for (;;) await ctx.requestLLM(input).catch((error) => error.code === 'MODEL' || Promise.reject(error));
    }
  }
  server.reply(events(claudeStart), events(claudeStart));
  const app = await boot({ agents: [Stubborn] }, { model: server.model('anthropic', 'any', { maxRetries: 0 }) });
  await expect(app.agent(Stubborn).run('Go')).rejects.toMatchObject({ code: 'BUDGET_EXCEEDED', spent: 2208 });
});

test('a stream that a failing branch stops counts, and the run resumes past it', async () => {
  const heard = gate();
  const hear = { wrapModel: (request, next) => next({ ...request, onDelta: heard.open }) };
  @Agent({ features: [hear] })
  class Racer {
    @Strategy({ idempotent: true }) async go(input: string, ctx: RunContext) {
      const giveUp = () => heard.opened.then(() => Promise.reject(new Error('Enough')));
      await ctx.parallel([(branch) => branch.requestLLM(input), giveUp]).catch(() => {});
      await ctx.requestLLM(input);
      await ctx.ask('More?');
      return String(ctx.usage.inputTokens);
    }
  }
  server.reply(events(claudeStart, 'stall'), 'Done');
  const run = await (
    await boot({ agents: [Racer] }, { model: server.model('anthropic', 'any') })
  )
    .agent(Racer)
    .start('Go');
  await run.answer((await run.outcome()).pending[0].id, 'No');
  expect(await run.outcome()).toMatchObject({ output: '1150' });
});
