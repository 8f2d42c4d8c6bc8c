import { createServer } from 'node:http';
import { createParser } from 'eventsource-parser';
import { Agent, Injectable, Tool } from 'heddle';
import { httpHandler, nodeListener } from 'heddle/http';
import { mockModel } from 'heddle/testing';
import { boot } from '../support/boot';

@Injectable()
export class Orders {
  refunds = [];

  @Tool()
  find(id: string) {
    if (id === 'broken') throw new Error('connect to db.internal refused');
    return { id, status: 'shipped' };
  }

  @Tool({ approval: true })
  refund(id: string) {
    this.refunds.push(id);
    return 'Refunded.';
  }
}

@Agent({ systemPrompt: 'The confidential prompt.', tools: [Orders] })
export class Support {}

@Agent()
export class Hidden {}

const servers = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

/** Listens on loopback until the test ends, and gives the address. */
export async function listen(listener) {
  const server = createServer(listener);
  servers.push(server);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return `http://127.0.0.1:${server.address().port}`;
}

export const authenticate = (request) => request.headers.get('x-user');

/** An app behind a real server. `agents` are served besides Support. */
export async function serve(replies, { agents = [], store, execute, ...options } = {}) {
  const model = mockModel(replies);
  const app = await boot({ providers: [Orders], agents: [Support, Hidden, ...agents] }, { model, store, execute });
  const errors = [];
  const onError = (error) => errors.push(error);
  const handler = httpHandler(app, { agents: [Support, ...agents], authenticate, onError, ...options });
  const url = await listen(nodeListener(handler));
  return {
    app,
    model,
    handler,
    url,
    errors,
    orders: app.get(Orders),
    ann: client(url, 'ann'),
    bob: client(url, 'bob'),
  };
}

export function client(url, user) {
  const get = (path, headers = {}) => fetch(url + path, { headers: { 'x-user': user, ...headers } });
  const post = (path, body, headers = {}) =>
    fetch(url + path, {
      method: 'POST',
      headers: { 'x-user': user, 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
  const stream = (path, body) => post(path, body, { accept: 'text/event-stream' });
  /** Runs Support until it comes to rest, and gives the events. */
  const ask = async (input, sessionId?) => eventsOf(await stream('/agents/Support/runs', { input, sessionId }));
  return { get, post, stream, ask };
}

/** The events of a response, each with its `id`. With `until`, it hangs up after the first that matches. */
export async function eventsOf(response, until = (_event) => false) {
  expect(response.headers.get('content-type')).toBe('text/event-stream');
  const events = [];
  const parser = createParser({ onEvent: ({ id, data }) => events.push({ id, ...JSON.parse(data) }) });
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    parser.feed(text);
    if (events.some(until)) return events.slice(0, events.findIndex(until) + 1);
  }
  return events;
}

export const textOf = (events) => events.map((event) => (event.type === 'textDelta' ? event.text : '')).join('');

export const refusal = async (response) => [response.status, (await response.json()).error.code];
