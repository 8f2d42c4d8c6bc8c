import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Agent, anthropic, Heddle, Module, openaiCompatible } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';

@Agent()
class Support {}

@Module({ agents: [Support] })
class AppModule {}

const chat = { choices: [{ index: 0, message: { role: 'assistant', content: 'Hello.' }, finish_reason: 'stop' }] };
const messages = { role: 'assistant', content: [{ type: 'text', text: 'Hello.' }], stop_reason: 'end_turn' };

test.each([
  ['OpenAI', openaiCompatible, chat],
  ['Anthropic', anthropic, messages],
])(
  'a reply through the %s SDK is kept in SQLite',
  async (sdk, provider, reply) => {
    const agents: unknown[] = [];
    const server = createServer((request, response) => {
      agents.push(request.headers['user-agent']);
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const model = provider('small', { baseUrl, apiKey: 'unused', streaming: false });

    const first = await Heddle.create(AppModule, { model, store: sqliteStore(`${sdk}.db`) });
    const run = await first.agent(Support).start('Hi');
    await run.outcome();
    await first.close();
    server.close();

    const second = await Heddle.create(AppModule, { model, store: sqliteStore(`${sdk}.db`) });
    expect(await (await second.findRun(run.id)).outcome()).toEqual({ status: 'finished', output: 'Hello.' });
    expect(agents).toEqual([expect.stringContaining(sdk)]);
    await second.close();
  },
  60_000,
);
