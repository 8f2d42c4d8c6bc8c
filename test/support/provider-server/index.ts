import * as heddle from 'heddle';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import * as anthropic from './anthropic';
import * as chat from './chat';
import * as responses from './responses';
import { demand, Refusal } from './rules';
import { events, json, type Scripted } from './script';

export { events, failure, json, type Scripted, toEvents } from './script';

const PROTOCOLS = { '/chat/completions': chat, '/responses': responses, '/v1/messages': anthropic };

/**
 * A loopback server that speaks all three protocols and answers 400 to what the real API would refuse.
 *
 *   const server = await providerServer();
 *   server.reply({ toolCalls: [{ name: 'find', args: { id: '7' } }] }, 'It shipped.');
 *   const model = server.model('anthropic', 'claude-sonnet-5');
 */
export async function providerServer() {
  const script: Scripted[] = [];
  const requests: { path: string; headers: IncomingHttpHeaders; body }[] = [];
  const refusals: string[] = [];
  let serial = 0;

  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => '');
    if (!raw) return;
    const body = JSON.parse(raw);
    const [, provider, path] = /^\/(\w+)(.*)$/.exec(request.url);
    requests.push({ path, headers: request.headers, body });
    const protocol = PROTOCOLS[path];
    try {
      demand(!/(?<!\\)(\\\\)*\\ud[89a-f]/.test(raw), 'The request body is not valid JSON: no low surrogate in string.');
      protocol?.check(body, provider);
    } catch (error) {
      const message = error instanceof Refusal ? error.message : `Malformed request: ${error.stack}`;
      refusals.push(message);
      return json({ type: 'error', error: { type: 'invalid_request_error', message } }, 400)(response, body);
    }
    const next = script.shift() ?? 'OK';
    if (typeof next === 'function') return next(response, body);
    if (!protocol) return json({ error: { message: `No such path: ${path}` } }, 404)(response, body);
    const reply = protocol.render(typeof next === 'string' ? { text: next } : next, {
      provider,
      body,
      serial: ++serial,
    });
    (Array.isArray(reply) ? events(reply) : json(reply))(response, body);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    requests,
    /** Why each refused request was refused. */
    refusals,
    /** The base URL at which this server keeps one provider's rules. */
    url: (provider: string) => `${url}/${provider}`,
    /** A real model that talks to this server. `provider` is the name of a factory. */
    model: (provider: string, id: string, options = {}): heddle.Model => {
      return heddle[provider](id, { baseUrl: `${url}/${provider}`, apiKey: 'test-key-0123456789', ...options });
    },
    /** Adds replies to the script. When it runs out, the reply is 'OK'. */
    reply: (...replies: Scripted[]) => void script.push(...replies),
    last: () => requests.at(-1).body,
    reset() {
      for (const list of [script, requests, refusals]) list.length = 0;
    },
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export type ProviderServer = Awaited<ReturnType<typeof providerServer>>;
