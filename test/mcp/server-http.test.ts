import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Clock, tool } from 'heddle';
import { mcpHandler } from 'heddle/mcp';
import { sqliteStore } from 'heddle/sqlite';
import { FakeClock, mockModel, Test } from 'heddle/testing';
import { boot, calling, gate } from '../support/boot';
import { listen, until } from './listen';
import { Halver, Shop, shopModule, Support } from './shop';

const clients = [];
beforeEach(() => jest.spyOn(console, 'log').mockImplementation(() => {}));
afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

const authenticate = ({ headers }) =>
  headers.get('x-user') && { user: headers.get('x-user'), secrets: { token: 'hunter22' } };
const accept = (content) => ({ action: 'accept', content });
const BIG = { name: 'refund', arguments: { id: '7', cents: 500 } };

async function serve({ script = [], features, app, ...options } = {}) {
  app ??= await boot(shopModule, { model: mockModel(script), features });
  const errors = [];
  const onError = (error) => errors.push(error.message);
  const url = await listen(
    await mcpHandler(app, { tools: [Shop], agents: [Support, Halver], authenticate, onError, ...options }),
  );
  return { app, url, errors, log: app.get(Shop).log };
}

async function connect(url, mode, elicit, user = 'ada') {
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities: elicit ? { elicitation: {} } : {}, versionNegotiation: { mode } },
  );
  if (elicit) client.setRequestHandler('elicitation/create', ({ params }) => elicit(params));
  clients.push(client);
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { 'x-user': user } } }),
  );
  expect(client.getProtocolEra()).toBe(mode === 'auto' ? 'modern' : 'legacy');
  client.text = async (name, args) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return `${isError ? 'Error: ' : ''}${content[0].text}`;
  };
  return client;
}

describe.each(['legacy', 'auto'])('with the official client in %s mode', (mode) => {
  test('just the listed tools and agents are published', async () => {
    const client = await connect((await serve()).url, mode);
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name).join(' ')).toBe('whoami refund order fail photo hang slow Support Halver');
    expect(tools[1]).toMatchObject({ description: 'Refund an order', inputSchema: { required: ['id', 'cents'] } });
    await expect(client.callTool({ name: 'open' })).rejects.toThrow('no tool named "open"');
  });

  test('a call gets a context, features, validation and its timeout', async () => {
    const wrapTool = jest.fn((call, next) => next(call));
    const { url, log } = await serve({ features: [{ wrapTool }] });
    const client = await connect(url, mode);
    expect(await client.text('whoami')).toBe('ada [secret token]');
    expect(wrapTool).toHaveBeenCalledTimes(1);
    expect(await client.text('refund', { id: '7', cents: 0.5 })).toMatch(/^Error: .*invalid[^]*cents/);
    expect(await client.text('slow')).toMatch(/^Error: .*too long/);
    expect(log).toEqual([]);
  });

  test('media and progress reach the client', async () => {
    const client = await connect((await serve()).url, mode);
    const onprogress = jest.fn();
    const { content } = await client.callTool({ name: 'photo' }, { onprogress });
    expect(content).toEqual([
      { type: 'text', text: 'A loom' },
      { type: 'image', data: 'AAAA', mimeType: 'image/png' },
    ]);
    expect(onprogress.mock.calls).toEqual([[{ progress: 1, total: 2 }]]);
  });

  test('an error stays on the server unless it is an McpToolError', async () => {
    const { url, errors } = await serve({ script: [new Error('Bad key sk-1')] });
    const client = await connect(url, mode);
    expect(await client.text('fail', { openly: true })).toBe('Error: No such order');
    expect(await client.text('fail', { openly: false })).toBe('Error: The run failed.');
    expect(await client.text('Support', { input: 'Hi' })).toBe('Error: The run failed.');
    expect(errors).toEqual(['db-7.internal refused', 'Bad key sk-1']);
  });

  test('a tool that needs approval runs only on a yes', async () => {
    const { url, log } = await serve();
    const replies = [
      { action: 'decline' },
      { action: 'cancel' },
      accept({ approved: false }),
      accept({}),
      accept({ approved: true }),
    ];
    const elicit = jest.fn(() => replies.shift());
    const client = await connect(url, mode, elicit);
    while (replies.length > 1) expect(await client.text('refund', BIG.arguments)).toMatch(/^Error/);
    expect(log).toEqual([]);
    expect(await client.text('refund', BIG.arguments)).toBe('Refunded 500');
    expect(elicit.mock.calls[0][0].message).toBe('Approve refund with {"id":"7","cents":500}?');
    expect(log).toEqual([500]);
  });

  test('without elicitation it is refused, and no run is left waiting', async () => {
    const { app, url, log } = await serve();
    const client = await connect(url, mode);
    expect(await client.text('refund', BIG.arguments)).toMatch(/^Error: .*does not support elicitation/);
    expect(await client.text('refund', { id: '7', cents: 5 })).toBe('Refunded 5');
    expect(log).toEqual([5]);
    expect(await app.listRuns({ status: 'waiting' })).toEqual([]);
  });

  test('questions become forms', async () => {
    const answers = { 'Colour?': { answer: 'red' }, 'Size?': { size: 9 }, 'Extras?': { answer: '["laces"]' } };
    const client = await connect((await serve()).url, mode, ({ message }) => accept(answers[message]));
    expect(await client.text('order')).toBe('["red",9,["laces"]]');
  });

  test('an agent takes text or its schema, and its approvals are asked for too', async () => {
    const { url, log } = await serve({
      script: [calling('refund', BIG.arguments), 'Refunded.', { json: { id: '7', cents: 2 } }],
    });
    const client = await connect(url, mode, () => accept({ approved: true }));
    expect(await client.text('Support', { input: 'Refund me' })).toBe('Refunded.');
    expect(log).toEqual([500]);
    expect(await client.text('Support', { input: [{ role: 'system', parts: [] }] })).toBe(
      'Error: "input" must be a string.',
    );
    expect(await client.text('Halver', { id: '7' })).toMatch(/^Error: [^]*cents/);
    expect((await client.callTool({ name: 'Halver', arguments: { id: '7', cents: 4 } })).structuredContent).toEqual({
      id: '7',
      cents: 2,
    });
  });

  test('cancelling a call aborts the tool and frees its place', async () => {
    const { url, log } = await serve({ limits: { runsPerUser: 1 } });
    const client = await connect(url, mode);
    const stop = new AbortController();
    const call = client.callTool({ name: 'hang' }, { signal: stop.signal });
    await until(() => log.length === 1);
    expect(await client.text('whoami')).toMatch(/^Error: You have 1 runs under way/);
    stop.abort();
    await expect(call).rejects.toThrow();
    await until(() => log.includes('aborted'));
    expect(await client.text('whoami')).toMatch(/^ada/);
  });
});

test("one user cannot answer another's approval, and an answer sent twice runs the tool once", async () => {
  const { url, log } = await serve();
  const [ada, bob] = [await connect(url, 'auto', jest.fn()), await connect(url, 'auto', jest.fn(), 'bob')];
  const { inputRequests, requestState } = await ada.callTool(BIG, { allowInputRequired: true });
  const inputResponses = { [Object.keys(inputRequests)[0]]: accept({ approved: true }) };
  expect((await bob.callTool({ ...BIG, inputResponses, requestState })).content[0].text).toBe(
    'You have no run with this id.',
  );
  expect(await ada.callTool({ ...BIG, inputResponses }, { allowInputRequired: true })).toHaveProperty('inputRequests');
  expect(log).toEqual([]);
  const changed = { name: 'refund', arguments: { id: '7', cents: 999 }, inputResponses, requestState };
  for (let sent = 0; sent < 2; sent++) expect((await ada.callTool(changed)).content[0].text).toBe('Refunded 500');
  expect(log).toEqual([500]);
});

test('mayAnswer keeps an approval from the caller', async () => {
  const elicit = jest.fn();
  const client = await connect((await serve({ mayAnswer: () => false })).url, 'auto', elicit);
  expect(await client.text('refund', BIG.arguments)).toMatch(/^Error: .*you may not/);
  expect(elicit).not.toHaveBeenCalled();
});

test('a form that nobody fills in cancels its run', async () => {
  const clock = new FakeClock();
  await using app = await Test.createTestingModule(shopModule)
    .overrideProvider(Clock)
    .useValue(clock)
    .overrideModel(mockModel([]))
    .compile();
  const client = await connect((await serve({ app })).url, 'auto', jest.fn());
  const run = await app.findRun((await client.callTool(BIG, { allowInputRequired: true })).requestState);
  expect(await run.status()).toBe('waiting');
  await clock.advance(600_000);
  await until(async () => (await run.status()) === 'cancelled');
});

test('a call is executed by a worker that has published nothing', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'heddle-mcp-'));
  const start = (execute) =>
    boot(shopModule, { model: mockModel([]), store: sqliteStore(join(folder, 'runs.db')), execute });
  const [front, worker] = [await start(false), await start(true)];
  const client = await connect((await serve({ app: front })).url, 'auto', () => accept({ approved: true }));
  expect(await client.text('refund', BIG.arguments)).toBe('Refunded 500');
  expect(await client.text('fail', { openly: true })).toBe('Error: No such order');
  expect(worker.get(Shop).log).toEqual([500]);
  await Promise.all([front.close(), worker.close()]);
  rmSync(folder, { recursive: true });
});

test('requests are refused for their credentials, session, origin, size and depth', async () => {
  const { url } = await serve({ limits: { bodyBytes: 1000 } });
  const session = { 'mcp-session-id': (await connect(url, 'legacy')).transport.sessionId };
  const post = async (headers, params = {}) => {
    const base = { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...session };
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping', params });
    const response = await fetch(url, { method: 'POST', headers: { ...base, ...headers }, body });
    await response.text();
    return response.status;
  };
  expect(await post({ 'x-user': 'ada' })).toBe(200);
  expect(await post({})).toBe(401);
  expect(await post({ 'x-user': 'bob' })).toBe(404);
  expect(await post({ 'x-user': 'ada', origin: 'https://other.example' })).toBe(403);
  expect(await post({ 'x-user': 'ada' }, { text: 'x'.repeat(1000) })).toBe(413);
  expect(await post({ 'x-user': 'ada' }, { deep: JSON.parse('['.repeat(99) + ']'.repeat(99)) })).toBe(400);
});

test('with sessions off, an older client is served but refused what needs approval', async () => {
  const client = await connect((await serve({ sessions: false })).url, 'legacy', jest.fn());
  expect(client.transport.sessionId).toBeUndefined();
  expect(await client.text('refund', BIG.arguments)).toMatch(/^Error: .*elicitation/);
});

test('two handlers keep their tools of one name apart', async () => {
  const app = await boot(shopModule, { model: mockModel([]) });
  const both = gate();
  const open = async (word) =>
    connect(
      (await serve({ app, tools: [tool({ name: 'say', execute: () => both.opened.then(() => word) })] })).url,
      'auto',
    );
  const said = [await open('one'), await open('two')].map((client) => client.text('say'));
  both.open();
  expect(await Promise.all(said)).toEqual(['one', 'two']);
});

test('mistakes in the options are reported before any request', async () => {
  const app = await boot(shopModule, { model: mockModel([]) });
  class Unlisted {}
  await expect(mcpHandler(app, { tools: [Shop] })).rejects.toThrow('needs "authenticate"');
  await expect(mcpHandler(app, { authenticate })).rejects.toThrow('nothing to publish');
  await expect(mcpHandler(app, { authenticate, agents: [Shop] })).rejects.toThrow('no agent Shop');
  const tools = [Unlisted, Shop, tool({ name: 'photo', execute() {} })];
  await expect(mcpHandler(app, { authenticate, tools })).rejects.toThrow(
    /2 problems[^]*Unlisted[^]*two tools are named "photo"/,
  );
});
