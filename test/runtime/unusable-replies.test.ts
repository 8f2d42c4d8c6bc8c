import { IsInt } from 'class-validator';
import { Agent, chat, Edge, FINISH, Node, nodes, onText, RunContext, Strategy, textOf, Tool } from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, calling } from '../support/boot';

class Count {
  @IsInt() count!: number;
}

@Agent()
class Plain {}

@Agent({ maxTokens: 5 })
class Brief {}

@Agent({ output: Count })
class Counter {}

@Agent({ strategy: chat() })
class Talker {
  @Tool() wave() {}
}

@Agent()
class Asker {
  @Node({ start: true }) @Edge(FINISH, onText()) ask = nodes.requestLLM();
}

@Agent()
class Tasker {
  @Node({ start: true }) @Edge(FINISH) work = nodes.task((input) => input);
}

@Agent({ idempotent: true })
class Compressor {
  @Strategy() async shorten(input: string, ctx: RunContext) {
    await ctx.requestLLM(input);
    await ctx.history.compress();
    return ctx.history.messages.map(textOf).some((text) => text.includes('They said hello.'));
  }
}

const cut = { text: 'The answer is', finishReason: 'length' };
const wrong = '{"count":"many"}';

test.each([
  ['a basic agent', Plain, [cut], 'Whole.', 'Whole.', /cut off at its token limit/],
  ['a refusal', Plain, [{ finishReason: 'refusal' }], 'Whole.', 'Whole.', /refused/],
  ['chat()', Talker, [calling('wave'), cut], 'Whole.', 'Whole.', /cut off/],
  ['a predefined node', Asker, [cut], 'Whole.', 'Whole.', /cut off/],
  ['a task', Tasker, [cut], 'Whole.', 'Whole.', /cut off/],
  ['structured output', Counter, [wrong, wrong, wrong], '{"count":3}', { count: 3 }, /in 3 attempts/],
  ['a summary', Compressor, ['Hello.', 'No', 'No'], 'Summary: They said hello.', true, /asked twice/],
])('an unusable reply fails the run, and retry() asks again: %s', async (_, agent, bad, good, output, message) => {
  const model = mockModel([...bad, good]);
  const run = await (await boot({ agents: [agent] }, { model })).agent(agent).start('Hello');
  expect((await run.outcome()).error.message).toMatch(message);
  await run.retry();
  expect(await run.outcome()).toEqual({ status: 'finished', output });
  expect(model.requests).toHaveLength(bad.length + 1);
});

test('a cut answer is in the error and is paid for, but stays out of the session', async () => {
  const model = mockModel([{ ...cut, usage: { outputTokens: 7 } }, 'Whole.', 'Next.']);
  const agent = (await boot({ agents: [Plain] }, { model })).agent(Plain);
  const run = await agent.start('One', { sessionId: 's' });
  expect((await run.outcome()).error.cause).toEqual({ text: cut.text });
  await run.retry();
  let usage;
  for await (const event of run.events()) if (event.type === 'agentCompleted') usage = event.usage;
  expect(usage.outputTokens).toBeGreaterThanOrEqual(7);
  await agent.run('Two', { sessionId: 's' });
  expect(model.requests[2].messages.map(textOf)).toEqual(['One', 'Whole.', 'Two']);
});

test('an answer that reaches the maxTokens that was asked for is returned', async () => {
  const app = await boot({ agents: [Brief] }, { model: mockModel([cut]) });
  expect(await app.agent(Brief).run('Hello')).toBe(cut.text);
});

test('an answer that reaches a maxTokens that a feature set is returned', async () => {
  const frugal = { wrapModel: (request, next) => next({ ...request, maxTokens: 5 }) };
  const app = await boot({ agents: [Plain] }, { model: mockModel([cut]), features: [frugal] });
  expect(await app.agent(Plain).run('Hello')).toBe(cut.text);
});
