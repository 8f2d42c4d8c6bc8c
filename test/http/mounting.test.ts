import { request as send } from 'node:http';
import express from 'express';
import { Hono } from 'hono';
import { httpHandler, nodeListener, nodeRequest } from 'heddle/http';
import { gate } from '../support/boot';
import { authenticate, client, eventsOf, listen, refusal, serve, Support } from './serve';

const behind =
  (...parsers) =>
  (handler) =>
    express()
      .use([(_req, _res, next) => next(), ...parsers])
      .use('/ai', nodeListener(handler));

describe.each([
  ['node:http', nodeListener, '/ai/'],
  ['Express', behind()],
  ['Express after express.json', behind(express.json(), express.urlencoded())],
  ['Express after express.raw', behind(express.raw({ type: '*/*' }))],
  ['Express after express.text', behind(express.text({ type: '*/*' }))],
  ['Hono', (handler) => nodeListener(async (request) => new Hono().mount('/ai', handler).fetch(request))],
])('mounted in %s', (_name, mount, basePath?) => {
  async function mounted(replies) {
    const { app } = await serve(replies);
    const handler = httpHandler(app, { agents: [Support], authenticate, basePath, limits: { bodyBytes: 1000 } });
    return client(`${await listen(mount(handler))}/ai`, 'ann');
  }

  test('it streams while the run goes on', async () => {
    const { opened, open } = gate();
    const ann = await mounted(async ({ lastText }) => `${await opened} ${lastText}`);
    const response = await ann.stream('/agents/Support/runs', { input: 'é 🧵' });
    const [first] = await eventsOf(response, () => true);
    open('Got');
    expect((await eventsOf(await ann.get(`/runs/${first.runId}/events`))).at(-1).output).toBe('Got é 🧵');
    expect((await ann.post(`/runs/${first.runId}/cancel`)).status).toBe(200);
  });

  test('it refuses a large body and a form', async () => {
    const ann = await mounted([]);
    const path = '/agents/Support/runs';
    expect(await refusal(await ann.post(path, { input: 'x'.repeat(50_000) }))).toEqual([413, 'BODY_TOO_LARGE']);
    const form = { 'content-type': 'application/x-www-form-urlencoded' };
    expect(await refusal(await ann.post(path, 'input=Hi', form))).toEqual([415, 'NOT_JSON']);
  });
});

test('authenticate can read what Express middleware put on the request', async () => {
  const { app } = await serve(['Hello.']);
  const handler = httpHandler(app, { agents: [Support], authenticate: (request) => nodeRequest(request).user });
  const login = (req, _res, next) => next(void (req.user = 'cy'));
  await client(await listen(express().use(login).use(nodeListener(handler))), 'ann').ask('Hi');
  expect(await app.listRuns()).toMatchObject([{ user: 'cy' }]);
});

describe('the Node adapter', () => {
  const statusOf = (url, options, write = (request) => request.end()) =>
    new Promise((resolve, reject) => {
      const headers = { 'x-user': 'ann', 'content-type': 'application/json', ...options.headers };
      write(
        send(url, { ...options, headers }, (response) => resolve(response.resume().statusCode)).on('error', reject),
      );
    });

  test('refuses a chunked body as soon as it passes the limit', async () => {
    const { url } = await serve([], { limits: { bodyBytes: 1000 } });
    const unfinished = (request) => request.write(' '.repeat(2000));
    expect(await statusOf(`${url}/agents/Support/runs`, { method: 'POST' }, unfinished)).toBe(413);
  });

  test('routes by the path alone, and survives odd requests', async () => {
    const { url } = await serve([]);
    expect(await statusOf(url, { path: '/nothing', headers: { host: 'localhost/openapi.json?' } })).toBe(404);
    expect(await statusOf(url, { path: '//localhost/openapi.json' })).toBe(404);
    expect(await statusOf(url, { path: '/runs/%E0%A4%A' })).toBe(404);
    expect(await statusOf(url, { method: 'TRACE' })).toBe(400);
    expect(await statusOf(url, { path: '/openapi.json' })).toBe(200);
  });

  test('reads a response no faster than the client does, and cancels it when the client leaves', async () => {
    const cancelled = gate();
    let made = 0;
    const endless = {
      pull: (controller) => controller.enqueue(new Uint8Array((made++, 65_536))),
      cancel: cancelled.open,
    };
    const url = await listen(nodeListener(async () => new Response(new ReadableStream(endless))));
    const response = await new Promise((resolve) => send(url, resolve).end());
    for (let before = -1; before !== made && made < 1000; await new Promise((resolve) => setTimeout(resolve, 50)))
      before = made;
    expect(made).toBeLessThan(1000);
    response.destroy();
    await cancelled.opened;
  });
});
