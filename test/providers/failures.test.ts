import { ModelError } from 'heddle';
import { getEventListeners } from 'node:events';
import { inspect } from 'node:util';
import { events, failure, json, providerServer } from '../support/provider-server';
import { PROTOCOLS, request, said, useServer } from './fixtures';
// Gives jest's sandbox the global dispatcher that a plain Node process has.
import 'undici';

const server = useServer();
const STARTS = {
  deepseek: [{ choices: [{ delta: { content: 'Hal' } }] }],
  openai: [{ type: 'response.output_text.delta', output_index: 0, delta: 'Hal' }],
  anthropic: [{ type: 'content_block_start', index: 0, content_block: { type: 'text', text: 'Hal' } }],
};

describe.each([
  ['the dispatcher', {}],
  ['fetch', { fetch: (url, init) => fetch(url, init) }],
])('through %s', (_, transport) => {
  describe.each(PROTOCOLS)('%s', (provider, id) => {
    const ask = (options = {}, more = {}) =>
      server.model(provider, id, { ...transport, ...options }).generate(request(more));
    const start = STARTS[provider];

    test('retries a transient failure in one layer', async () => {
      server.reply(
        failure(500, 'Oops'),
        failure(429, 'Slow down'),
        'Fine',
        ...Array(9).fill(failure(529, 'Overloaded')),
      );
      expect(said(await ask())).toBe('Fine');
      await expect(ask()).rejects.toMatchObject({ reason: 'server', status: 529, retryable: true });
      expect(server.requests).toHaveLength(6);
    });

    test.each([
      ['ends early', events(start), 'badResponse'],
      ['loses its connection', events(start, 'drop'), 'network'],
      ['stalls', events(start, 'stall'), 'timeout'],
      [
        'reports an error',
        events([...start, { type: 'error', error: { type: 'overloaded_error', message: 'Busy' } }]),
        'server',
      ],
    ])('a stream that %s is an error, and is not repeated to its listener', async (_name, reply, reason) => {
      server.reply(reply);
      const heard = [];
      const timeoutMs = reason === 'timeout' ? 300 : undefined;
      await expect(ask({ timeoutMs }, { onDelta: (delta) => heard.push(delta.text) })).rejects.toMatchObject({
        reason,
      });
      expect([heard, server.requests.length]).toEqual([['Hal'], 1]);
    });

    test('an abort closes the connection and rejects with its reason', async () => {
      const controller = new AbortController();
      const closed = new Promise((resolve) =>
        server.reply((response, body) => {
          response.on('close', resolve);
          events(start, 'stall')(response, body);
        }),
      );
      const reason = new Error('Stop');
      await expect(ask({}, { signal: controller.signal, onDelta: () => controller.abort(reason) })).rejects.toBe(
        reason,
      );
      await closed;
      expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
    });
  });

  test('a refused connection is a network error that names the address', async () => {
    const gone = await providerServer();
    await gone.close();
    const failing = gone.model('ollama', 'qwen3', { ...transport, maxRetries: 0 }).generate(request());
    await expect(failing).rejects.toMatchObject({
      reason: 'network',
      message: expect.stringMatching(/127\.0\.0\.1.*ECONNREFUSED/),
    });
  });

  test('a redirect is not followed', async () => {
    server.reply(json({}, 307, { location: server.url('elsewhere') }));
    await expect(server.model('ollama', 'qwen3', transport).generate(request())).rejects.toThrow('Correct the baseUrl');
    expect(server.requests).toHaveLength(1);
  });
});

const chat = (options = {}, more = {}) => server.model('deepseek', 'deepseek-flash', options).generate(request(more));

test.each([
  ['quota', failure(429, 'You exceeded your current quota', { code: 'insufficient_quota' })],
  ['quota', failure(400, 'Your credit balance is too low to access the API.')],
  ['quota', failure(402, 'Insufficient Balance')],
  ['auth', failure(401, 'Bad key')],
  ['auth', json([{ error: { code: 400, message: 'API key not valid.' } }], 400)],
  ['contextOverflow', failure(400, 'Too long', { code: 'context_length_exceeded' })],
  ['contextOverflow', failure(400, 'prompt is too long: 210000 tokens > 200000 maximum')],
  ['contextOverflow', json({ object: 'error', message: "This model's maximum context length is 4096 tokens." }, 400)],
  ['contextOverflow', failure(400, 'The input token count (2000000) exceeds the maximum number of tokens allowed')],
  ['badRequest', json({ error: { code: 400, message: 'Refused upstream' } })],
  ['badRequest', json({ error: 'model not found' }, 404)],
  ['rateLimit', json({ error: { message: 'Come back tomorrow' } }, 429, { 'retry-after': '86400' })],
  ['server', json({ error: { message: 'Never again' } }, 500, { 'x-should-retry': 'false' })],
])('%s (%#) fails at once', async (reason, reply) => {
  server.reply(reply);
  const error = await chat().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ModelError);
  expect([error.reason, server.requests.length]).toEqual([reason, 1]);
  expect(error.message).not.toContain('no reason given');
});

test('a failed Responses stream and an unenforced Claude schema are errors', async () => {
  const error = { code: 'context_length_exceeded', message: 'Too long' };
  server.reply(events([{ type: 'response.failed', response: { status: 'failed', error } }]));
  await expect(server.model('openai', 'gpt-5.5').generate(request())).rejects.toMatchObject({
    reason: 'contextOverflow',
  });
  server.reply(
    json({
      content: [{ type: 'tool_use', id: 'a', name: 'find', input: {} }],
      stop_reason: 'schema_enforcement_failed',
    }),
  );
  await expect(server.model('anthropic', 'claude-opus-5', { maxRetries: 0 }).generate(request())).rejects.toThrow(
    'gave up',
  );
});

test('keep-alives do not keep a stalled stream alive', async () => {
  server.reply((response) => {
    const timer = setInterval(() => response.write(': working\n\nevent: ping\ndata: {}\n\n'), 10);
    response.on('close', () => clearInterval(timer));
  });
  await expect(chat({ timeoutMs: 100, maxRetries: 0 })).rejects.toMatchObject({ reason: 'timeout' });
});

test('an abort ends the wait before a retry', async () => {
  server.reply(json({}, 429, { 'retry-after': '59' }));
  await expect(chat({}, { signal: AbortSignal.timeout(150) })).rejects.toMatchObject({ name: 'TimeoutError' });
});

test('requests that share a signal leave no listener on it', async () => {
  const { signal } = new AbortController();
  server.reply(failure(500, 'Oops'));
  await Promise.all(Array.from({ length: 20 }, () => chat({}, { signal })));
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('no key shows in an error or a logged model', async () => {
  const model = server.model('openai', 'gpt-5.5', {
    apiKey: 'sk-very-secret',
    headers: { 'x-gateway': 'Token also-secret' },
  });
  server.reply(failure(401, 'Incorrect API key provided: sk-very-secret, also-secret'));
  const error = await model.generate(request()).catch((thrown) => thrown);
  expect(error.message).toBe('openai/gpt-5.5 answered 401: Incorrect API key provided: [redacted], [redacted]');
  expect(inspect([error, model], { depth: 20, showHidden: true })).not.toContain('-secret');
});

test.each([
  [200, '{"a":"'],
  [200, 'data: '],
  [500, '<html>'],
])('an endless %i body that starts with %s is cut off', async (status, start) => {
  const megabyte = Buffer.alloc(2 ** 20, 'a');
  server.reply((response) => {
    response.writeHead(status).write(start);
    response.on('drain', () => response.write(megabyte)).write(megabyte);
  });
  const error = await chat({ maxRetries: 0 }).catch((thrown) => thrown);
  expect(error.message).toMatch(status === 200 ? /more than 64 MiB/ : /^.{100,2100}$/);
});
