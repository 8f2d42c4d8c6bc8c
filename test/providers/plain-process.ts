import { ollama, textOf, userMessage } from 'heddle';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';

const baseUrl = process.argv[2];
const { origin, pathname, port } = new URL(baseUrl);
const path = `${pathname}/chat/completions`;
const model = ollama('qwen3', { baseUrl, maxRetries: 0 });
const ask = async () =>
  textOf({ role: 'assistant', ...(await model.generate({ messages: [userMessage('Hi')], tools: [] })) });
const reply = (content: string) => ({ choices: [{ message: { content }, finish_reason: 'stop' }] });
const loaded = () =>
  ['openai', '@anthropic-ai'].filter((name) =>
    Object.keys(require.cache).some((file) => file.includes(`modules/${name}/`)),
  );

async function main() {
  const seen: Record<string, unknown> = { loadedAtStart: loaded(), direct: await ask(), loadedAfterUse: loaded() };

  const { MockAgent, ProxyAgent, setGlobalDispatcher } = await import('undici');
  let tunnels = 0;
  const proxy = createServer().on('connect', (_request, socket) => {
    tunnels++;
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(Number(port), '127.0.0.1')).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  setGlobalDispatcher(new ProxyAgent(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}`));
  seen.proxied = [await ask(), tunnels];

  const agent = new MockAgent();
  agent.get(origin).intercept({ path, method: 'POST', body: /"Hi"/ }).reply(200, reply('MockAgent'));
  setGlobalDispatcher(agent);
  seen.mockAgent = await ask();

  const native = globalThis.fetch;
  globalThis.fetch = async () => Response.json(reply('replaced'));
  seen.replacedFetch = await ask();
  globalThis.fetch = native;

  const { default: nock } = await import('nock');
  nock(origin).post(path).reply(200, reply('nock'));
  seen.nock = await ask();

  process.stdout.write(JSON.stringify(seen), () => process.exit());
}

void main();
