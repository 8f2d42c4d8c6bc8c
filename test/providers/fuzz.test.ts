import fc from 'fast-check';
import * as heddle from 'heddle';
import { toEvents } from '../support/provider-server';
import * as anthropic from '../support/provider-server/anthropic';
import * as chat from '../support/provider-server/chat';
import * as responses from '../support/provider-server/responses';
import { callsOf, FIND, PROTOCOLS, request, resultsFor, said, turnOf } from './fixtures';

const RENDERERS = { deepseek: chat, openai: responses, anthropic };
const REPLY = {
  reasoning: 'Hm 嗯',
  text: 'Wait 😀',
  toolCalls: [
    { name: 'find', args: { id: '7' } },
    { name: 'find', args: { id: '8' } },
  ],
};
const runs = { seed: 11, numRuns: Number(process.env.HEDDLE_RUNS ?? 200) };
const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(
    undefined,
    '__proto__',
    'constructor',
    -1,
    2 ** 32,
    '{"__proto__":{"polluted":1}}',
    JSON.parse('{"__proto__":{"polluted":1}}'),
  ),
);

function slotsOf(value): [holder: object, key: string][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key] as [object, string], ...slotsOf(value[key])]);
}

describe.each(PROTOCOLS)('%s', (provider, id) => {
  let chunks: Uint8Array[] = [];
  const fetch = async () => new Response(ReadableStream.from(chunks));
  const model = heddle[provider](id, { apiKey: 'key', fetch, maxRetries: 0 });
  const render = (stream) =>
    JSON.parse(
      JSON.stringify(
        RENDERERS[provider].render(REPLY, { provider, body: { stream, model: id, messages: [] }, serial: 1 }),
      ),
    );
  const read = (...bytes: Uint8Array[]) => {
    chunks = bytes;
    return model.generate(request({ tools: [FIND], onDelta: (delta) => expect(typeof delta.text).toBe('string') }));
  };
  const stream = Buffer.from(toEvents(render(true)));

  test('a stream reads the same wherever its bytes are split', async () => {
    const whole = await read(stream);
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(stream.length), { size: 'medium' }), async (cuts) => {
        const ends = [...cuts.sort((a, b) => a - b), stream.length];
        expect(await read(...ends.map((end, at) => stream.subarray(ends[at - 1] ?? 0, end)))).toEqual(whole);
      }),
      { ...runs, numRuns: runs.numRuns / 4 },
    );
  });

  test('a stream cut anywhere gives an error or all of the reply', async () => {
    await fc.assert(
      fc.asyncProperty(fc.nat(stream.length), async (end) => {
        const outcome = await read(stream.subarray(0, end)).catch((error) => error);
        if (outcome instanceof heddle.ModelError) return;
        expect([said(outcome), callsOf(outcome)]).toMatchObject([REPLY.text, REPLY.toolCalls]);
      }),
      runs,
    );
  });

  test('a damaged reply gives a typed error or parts that can be sent back', async () => {
    const damage = fc.array(fc.tuple(fc.nat(), junk), { minLength: 1, maxLength: 6 });
    await fc.assert(
      fc.asyncProperty(fc.boolean(), damage, async (streamed, changes) => {
        const reply = render(streamed);
        const slots = slotsOf(reply);
        for (const [at, value] of changes) Reflect.set(...slots[at % slots.length], value);
        const outcome = await read(Buffer.from(streamed ? toEvents(reply) : JSON.stringify(reply))).catch(
          (error) => error,
        );
        expect({}).not.toHaveProperty('polluted');
        if (outcome instanceof heddle.ModelError) return;
        if (!outcome.parts) throw outcome;
        for (const part of outcome.parts) expect(typeof (part.text ?? part.name)).toBe('string');
        expect(Object.values(outcome.usage).every(Number.isFinite)).toBe(true);
        chunks = [stream];
        await model.generate({ messages: [turnOf(outcome), resultsFor(outcome)], tools: [FIND] });
      }),
      runs,
    );
  });
});

test('a reply of endless parts is refused', async () => {
  const tool_calls = Array.from({ length: 10_001 }, (_, index) => ({ id: `c${index}`, function: { name: 'find' } }));
  const model = heddle.ollama('qwen3', {
    fetch: async () => Response.json({ choices: [{ message: { tool_calls } }] }),
  });
  await expect(model.generate(request())).rejects.toThrow('more than 10000 parts');
});
