import { concurrencyLimit, fallback, type Model, roundRobin } from 'heddle';
import { getEventListeners } from 'node:events';
import { setImmediate as tick } from 'node:timers/promises';
import { events, failure } from '../support/provider-server';
import { request, said, useServer } from './fixtures';

const server = useServer();
const pair = () => [
  server.model('deepseek', 'deepseek-flash', { maxRetries: 0 }),
  server.model('anthropic', 'claude-haiku-4-5', { maxRetries: 0 }),
];

describe('fallback', () => {
  test('moves on after a failure, and says who answered', async () => {
    server.reply(failure(503, 'Down'), 'Here');
    const response = await fallback(...pair()).generate(request());
    expect([said(response), response.model]).toEqual(['Here', 'claude-haiku-4-5']);
  });

  test('reports every failure, as an overflow if one of them was', async () => {
    server.reply(failure(400, 'prompt is too long'), failure(503, 'Down'));
    await expect(fallback(...pair()).generate(request())).rejects.toMatchObject({
      reason: 'contextOverflow',
      message: expect.stringMatching(/too long\n.*Down/),
    });
  });

  test('does not move on after deltas or an abort', async () => {
    server.reply(events([{ choices: [{ delta: { content: 'Hal' } }] }]));
    await expect(fallback(...pair()).generate(request({ onDelta() {} }))).rejects.toMatchObject({
      reason: 'badResponse',
    });
    await expect(fallback(...pair()).generate(request({ signal: AbortSignal.abort('Stop') }))).rejects.toBe('Stop');
    expect(server.requests).toHaveLength(1);
  });

  test('promises what all members can do, and checks each', () => {
    const model = fallback(...pair(), 'openaiCompatible/any');
    expect(model).toMatchObject({
      contextLength: 200_000,
      capabilities: { tools: true, image: false, structuredOutput: false },
    });
    expect(model.check()).toMatchObject([{ what: 'openaiCompatible/any has no URL.' }]);
    expect(() => fallback()).toThrow('at least one model');
  });
});

test('roundRobin takes turns', async () => {
  const model = roundRobin(...pair());
  const responses = await Promise.all([1, 2, 3].map(() => model.generate(request())));
  expect(responses.map((response) => response.model)).toEqual(['deepseek-flash', 'claude-haiku-4-5', 'deepseek-flash']);
});

test('a concurrency limit is shared, serves in order, and survives failures and aborts', async () => {
  const started = [];
  const held = (id): Model => ({
    provider: 'test',
    id,
    generate: () => new Promise((resolve, reject) => started.push({ id, resolve, reject })),
  });
  const limit = concurrencyLimit(2);
  const controller = new AbortController();
  const { signal } = new AbortController();
  const outcomes = Promise.allSettled(
    [...'abcde'].map((id) => limit(held(id)).generate(request({ signal: id === 'c' ? controller.signal : signal }))),
  );
  const order = () => started.map(({ id }) => id).join('');

  expect(order()).toBe('ab');
  controller.abort();
  started[0].reject(new Error('Failed'));
  await tick();
  expect(order()).toBe('abd');
  for (const at of [1, 2, 3]) {
    started[at].resolve({ parts: [] });
    await tick();
  }
  expect((await outcomes).map(({ status }) => status)).toEqual([
    'rejected',
    'fulfilled',
    'rejected',
    'fulfilled',
    'fulfilled',
  ]);
  expect(getEventListeners(signal, 'abort')).toEqual([]);
  expect(() => concurrencyLimit(0)).toThrow('whole number');
});
