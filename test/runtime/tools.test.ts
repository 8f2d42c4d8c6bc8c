import { BadRequestException } from '@nestjs/common';
import { Exclude } from 'class-transformer';
import { IsInt, IsString } from 'class-validator';
import { Agent, image, Injectable, LLMDescription, RunContext, Tool, tool } from 'heddle';
import { mockModel } from 'heddle/testing';
import { z } from 'zod';
import { boot, calling, forever, gate } from '../support/boot';

class Line {
  @IsString() sku!: string;
  @IsInt() count!: number;
}

class Account {
  name = 'Ada';
  @Exclude() passwordHash = 'c2VjcmV0';
}

@Injectable()
class Shop {
  ran = [];
  @Tool() @LLMDescription('Adds') add(@LLMDescription('First') a: number, ctx: RunContext, b: number = 1) {
    this.ran.push(ctx.user);
    return a + b;
  }
  @Tool({ name: 'place_order' }) order(line: Line) {
    this.ran.push(line);
  }
  @Tool({ schema: z.object({ tags: z.array(z.string()) }) }) tag({ tags }) {
    return tags.join('+');
  }
  @Tool() broken() {
    throw new Error('out of stock');
  }
  @Tool({ maxResultLength: 5 }) long() {
    return 'abcd😀efgh';
  }
  @Tool({ timeoutMs: 10 }) slow(ctx: RunContext) {
    ctx.signal.addEventListener('abort', () => this.ran.push('aborted'));
    return forever();
  }
}

@Injectable()
class Vault {
  opened = false;
  @Tool() open() {
    this.opened = true;
  }
}

/** Has a model make the calls, and returns the results that it is given. */
async function resultsOf(reply, options = {}) {
  @Agent({ tools: [Shop], ...options })
  class Clerk {}
  const model = mockModel([reply, 'Done']);
  const app = await boot({ providers: [Shop, Vault], agents: [Clerk] }, { model });
  expect(await app.agent(Clerk).run('go', { user: 'ada' })).toBe('Done');
  const results = model.requests[1].messages.at(-1).parts;
  return { app, model, results, result: results[0], ran: app.get(Shop).ran };
}

const returning = async (value) =>
  (await resultsOf(calling('give'), { tools: [tool({ name: 'give', execute: () => value })] })).result;

test('positional parameters are described, and ctx is supplied and hidden', async () => {
  const { model, result, ran } = await resultsOf(calling('add', { a: 2 }));
  expect(model.requests[0].tools[0]).toMatchObject({
    name: 'add',
    description: 'Adds',
    parameters: { properties: { a: { type: 'number', description: 'First' }, b: { type: 'number' } }, required: ['a'] },
  });
  expect(Object.keys(model.requests[0].tools[0].parameters.properties)).toEqual(['a', 'b']);
  expect([result.text, ran]).toEqual(['3', ['ada']]);
});

test('the schemas are built once, not at each step', async () => {
  const { model } = await resultsOf(calling('add', { a: 2 }));
  expect(model.requests[1].tools).toBe(model.requests[0].tools);
});

test('a DTO arrives as an instance, and a Standard Schema as its output', async () => {
  const { ran, results } = await resultsOf({
    toolCalls: [
      { name: 'place_order', args: { sku: 'x', count: 2 } },
      { name: 'tag', args: { tags: ['a', 'b'] } },
    ],
  });
  expect(ran[0]).toBeInstanceOf(Line);
  expect(results.map(({ text }) => text)).toEqual(['Done.', 'a+b']);
});

test.each([
  ['an unknown tool', calling('ad'), /no tool named "ad".*add, place_order/],
  ['a tool that is not on offer', calling('open'), /no tool named "open"/],
  ['malformed arguments', calling('add', '{"a": '), /not a valid JSON object/],
  ['a failed validation', calling('place_order', { sku: 'x', count: 2.5 }), /count: .*\[isInt\]/],
  ['a thrown error', calling('broken'), /out of stock/],
])('%s goes back to the model as a result', async (_what, reply, message) => {
  const { app, result, ran } = await resultsOf(reply);
  expect(result).toMatchObject({ isError: true, text: expect.stringMatching(message) });
  expect([ran, app.get(Vault).opened]).toEqual([[], false]);
});

test('a tool that times out is told to stop, and the model hears of it', async () => {
  const { result, ran } = await resultsOf(calling('slow'));
  expect([result.text, ran]).toEqual([expect.stringContaining('did not finish within 10 ms'), ['aborted']]);
});

test('a long result is cut between characters, and says so', async () => {
  expect((await resultsOf(calling('long'))).result.text).toBe(
    'abcd\n[The result was cut: these are the first 4 of 10 characters.]',
  );
});

test.each([
  [new Map([['a', new Set([1n])]]), '{"a":["1"]}'],
  [{ at: new Date(0) }, '{"at":"1970-01-01T00:00:00.000Z"}'],
  [null, 'null'],
  [[{ owner: new Account() }], '[{"owner":{"name":"Ada"}}]'],
])('the result %p reaches the model as %s', async (value, text) => {
  expect((await returning(value)).text).toBe(text);
});

test('a result that is no JSON says that the tool did run', async () => {
  const loop = {};
  loop.self = loop;
  expect(await returning(loop)).toMatchObject({ isError: true, text: expect.stringMatching(/^The tool ran/) });
});

test('a result can hold media, but a record that looks like media stays data', async () => {
  const chart = image({ data: new Uint8Array([1, 2]), mediaType: 'image/png' });
  expect(await returning(['Sales', chart])).toMatchObject({ text: 'Sales', media: [{ type: 'image', data: 'AQI=' }] });
  expect((await returning({ type: 'image', url: 'x' })).media).toBeUndefined();
});

test('calls run in order by default', async () => {
  const order = [];
  const wait = tool({
    name: 'wait',
    schema: z.object({ ms: z.number() }),
    execute: ({ ms }) => new Promise((resolve) => setTimeout(() => resolve(order.push(ms)), ms)),
  });
  await resultsOf({ toolCalls: [20, 1].map((ms) => ({ name: 'wait', args: { ms } })) }, { tools: [wait] });
  expect(order).toEqual([20, 1]);
});

test('with parallelTools they overlap, and the results stay in call order in one message', async () => {
  const second = gate();
  const tools = [
    tool({ name: 'first', execute: () => second.opened.then(() => 1) }),
    tool({ name: 'second', execute: () => (second.open(), 2) }),
  ];
  const { results } = await resultsOf(
    { toolCalls: [{ name: 'first' }, { name: 'second' }] },
    { tools, parallelTools: true },
  );
  expect(results.map(({ text }) => text)).toEqual(['1', '2']);
});

test('two calls with one id each get their own result', async () => {
  const { results } = await resultsOf({ toolCalls: [1, 5].map((a) => ({ id: 'same', name: 'add', args: { a } })) });
  expect(results.map(({ text }) => text)).toEqual(['2', '6']);
  expect(results[0].id).not.toBe(results[1].id);
});

test("a tool's own model request stays out of the conversation, and what it appends follows the results", async () => {
  @Agent()
  class Researcher {
    @Tool() async look(ctx: RunContext) {
      ctx.history.append({ role: 'user', parts: [{ type: 'text', text: 'Note' }] });
      return (await ctx.requestLLM('Aside')).text;
    }
  }
  const model = mockModel([calling('look'), 'Found', 'Done']);
  await (await boot({ agents: [Researcher] }, { model })).agent(Researcher).run('go');
  const texts = (request) => request.messages.map(({ parts }) => parts[0].text ?? parts[0].name);
  expect(texts(model.requests[1])).toEqual(['go', 'Aside']);
  expect(texts(model.requests[2])).toEqual(['go', 'look', 'Found', 'Note']);
});

test("the model is told each of a Nest exception's reasons", async () => {
  const execute = () => Promise.reject(new BadRequestException(['The order has shipped', 'It is too old']));
  @Agent({ tools: [tool({ name: 'cancel', execute })] })
  class Desk {}
  const model = mockModel([calling('cancel'), 'Sorry.']);
  await (await boot({ agents: [Desk] }, { model })).agent(Desk).run('Cancel it');
  expect(model.requests[1].lastText).toBe('cancel failed: The order has shipped; It is too old');
});
