import { createMcpHandler, Server, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import fc from 'fast-check';
import { Agent } from 'heddle';
import { McpTools } from 'heddle/mcp';
import { mockModel } from 'heddle/testing';
import { TOOL_NAME } from '../../src/tools/tool-definition';
import { toolNames } from '../../src/tools/tool-name';
import { boot, calling, gate, problemsOf } from '../support/boot';
import { listen } from './listen';

const text = (value) => ({ content: [{ type: 'text', text: value }] });
const named = (...names) => names.map((name) => ({ name, inputSchema: { type: 'object' } }));

function serverOf(list, call = ({ name }) => text(`ran ${name}`)) {
  const server = new Server({ name: 'plain', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', ({ params }) =>
    Array.isArray(list) ? { tools: list } : list(params?.cursor),
  );
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => call(params, mcpReq.signal));
  return server;
}

const serve = (list, call) => listen(createMcpHandler(() => serverOf(list, call)).fetch);

function moduleOf(...servers) {
  const providers = servers.map((options, index) => ({ provide: `server${index}`, useValue: new McpTools(options) }));
  @Agent({ id: 'user', tools: providers.map(({ provide }) => provide) })
  class User {}
  return { providers, agents: [User] };
}

/** Has a model make these calls, one to a reply. */
async function play(options, ...calls) {
  const model = mockModel([...calls, 'Done']);
  const app = await boot(moduleOf(...[options].flat()), { model });
  expect(await app.agent('user').run('Go')).toBe('Done');
  const { tools } = model.requests[0];
  return {
    tools,
    names: tools.map(({ name }) => name),
    results: model.requests.slice(1).map(({ messages }) => messages.at(-1).parts[0]),
  };
}

test('every page of tools is loaded', async () => {
  const url = await serve((cursor) => (cursor ? { tools: named('b') } : { tools: named('a'), nextCursor: 'two' }));
  expect((await play({ url })).names).toEqual(['a', 'b']);
});

test('paging stops when a cursor comes again', async () => {
  const url = await serve((cursor = 'start') => ({ tools: named(cursor), nextCursor: cursor === 'x' ? 'y' : 'x' }));
  expect((await play({ url })).names).toEqual(['start', 'x', 'y']);
});

test('a union schema reaches the model unchanged, and an object sent as a string is decoded', async () => {
  const target = { oneOf: [{ $ref: '#/$defs/page' }, { type: 'integer' }] };
  const $defs = { page: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] } };
  const inputSchema = { type: 'object', properties: { target }, $defs, 'x-vendor': 1 };
  const url = await serve([{ name: 'open', inputSchema }], (call) => text(JSON.stringify(call.arguments)));
  const { tools, results } = await play(
    { url },
    calling('open', { target: '{"id":"7"}' }),
    calling('open', { target: 'seven' }),
  );
  expect(tools[0].parameters).toEqual(inputSchema);
  expect(results).toMatchObject([
    { text: '{"target":{"id":"7"}}' },
    { isError: true, text: expect.stringContaining('was not run') },
  ]);
});

test('isError and protocol errors are error results, and the run goes on', async () => {
  const url = await serve(named('flagged', 'thrown'), ({ name }) => {
    if (name === 'thrown') throw new Error('No such page');
    return { ...text('Out of stock'), isError: true };
  });
  expect((await play({ url }, calling('flagged'), calling('thrown'))).results).toMatchObject([
    { isError: true, text: 'flagged failed: Out of stock' },
    { isError: true, text: expect.stringContaining('No such page') },
  ]);
});

test('media, resources and structured content carry over', async () => {
  const content = [
    { type: 'image', data: 'AAAA', mimeType: 'image/png' },
    { type: 'audio', data: 'BBBB', mimeType: 'audio/wav' },
    { type: 'resource', resource: { uri: 'x:a', blob: 'CCCC', mimeType: 'application/pdf' } },
    { type: 'resource', resource: { uri: 'x:b', text: 'Notes' } },
    { type: 'resource', resource: { uri: 'x:c', blob: 'DDDD', mimeType: 'application/zip' } },
    { type: 'resource_link', uri: 'x:d', name: 'more' },
  ];
  const url = await serve(named('get'), () => ({ content, structuredContent: { total: 2 } }));
  const [result] = (await play({ url }, calling('get'))).results;
  expect(result.media.map(({ type, data }) => `${type} ${data}`)).toEqual([
    'image AAAA',
    'audio BBBB',
    'document CCCC',
  ]);
  expect(result.text).toMatch(/^{"total":2}\nNotes\n\[x:c is 3 bytes of application\/zip.*\n.*"x:d"/);
});

test.each([
  ['is added to a summary', ['Found 1'], { ids: [7] }, '{"ids":[7]}\nFound 1'],
  ['is not repeated after its JSON', ['{ "ids": [7] }'], { ids: [7] }, '{ "ids": [7] }'],
  ['is not repeated after the text that it wraps', ['12'], { result: '12' }, '12'],
  ['is not repeated after the items that it wraps', ['a', '{"b": 1}'], { result: ['a', { b: 1 }] }, 'a\n{"b": 1}'],
])('structured content %s', async (_, texts, structuredContent, seen) => {
  const content = texts.flatMap((one) => text(one).content);
  const url = await serve(named('get'), () => ({ content, structuredContent }));
  expect((await play({ url }, calling('get'))).results[0].text).toBe(seen);
});

/** A server with sessions, whose first call gets the reply that `fail` makes. */
async function failingOnce(fail) {
  const seen = { sessions: 0, calls: 0 };
  let transport;
  const url = await listen(async (request) => {
    if (request.method !== 'POST') return new Response(null, { status: 405 });
    const parsedBody = await request.json();
    if (parsedBody.method === 'initialize') {
      transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => `s${++seen.sessions}` });
      await serverOf(named('a')).connect(transport);
    }
    if (parsedBody.method === 'tools/call' && ++seen.calls === 1) return fail(request, parsedBody.id);
    return transport?.handleRequest(request, { parsedBody }) ?? new Response(null, { status: 400 });
  });
  return { url, seen };
}

test.each([
  ['is turned away for now', () => new Response('Slow down', { status: 429 })],
  ['meets a bad gateway', () => new Response(null, { status: 502 })],
  ['gets a malformed result', (_, id) => Response.json({ jsonrpc: '2.0', id, result: { content: [{ type: 'x' }] } })],
])('a call that %s does not cost the session and its state', async (_, fail) => {
  const { url, seen } = await failingOnce(fail);
  expect((await play({ url }, calling('a'), calling('a'))).results).toMatchObject([
    { isError: true },
    { text: 'ran a' },
  ]);
  expect(seen).toEqual({ sessions: 1, calls: 2 });
});

test('a session that the server refuses with a 400 is replaced at the next call', async () => {
  const { url, seen } = await failingOnce(() => new Response('No such session', { status: 400 }));
  expect((await play({ url }, calling('a'), calling('a'))).results).toMatchObject([
    { isError: true },
    { text: 'ran a' },
  ]);
  expect(seen.sessions).toBe(2);
});

test('credentials that an error quotes reach neither the model nor the startup report', async () => {
  const quote = ({ url, headers }) =>
    new Response(`Refused ${url} ${headers.get('x-key')} ${headers.get('authorization')}`, { status: 400 });
  const at = (url) => ({
    url: `${url}?key=hidden%2F1`,
    headers: { 'x-key': 'hidden-2' },
    authProvider: { token: async () => 'hidden-3' },
  });
  const { results } = await play(at((await failingOnce(quote)).url), calling('a'));
  expect(results[0].text).toContain('Refused');
  const url = await listen(async (request) => quote(request));
  const servers = moduleOf(at(url), { url: url.replace('//', '//ann:hidden-4@') });
  const problems = await problemsOf(servers, { model: mockModel([]) });
  expect(problems).toHaveLength(2);
  expect([results[0].text, ...problems].join()).not.toContain('hidden');
});

test('names that providers reject are mapped, and calls go out under the real name', async () => {
  const url = await serve(named('files/read', '2fa', 'a.b', 'a_b', 'x'.repeat(100)));
  const { names, results } = await play({ url }, calling('files_read'), calling('a_b'));
  expect(names).toEqual([
    'files_read',
    '_2fa',
    expect.stringMatching(/^a_b_\w{8}$/),
    'a_b',
    expect.stringMatching(/^\w{64}$/),
  ]);
  expect(results).toMatchObject([{ text: 'ran files/read' }, { text: 'ran a_b' }]);
});

test('mapped names are valid, distinct and the same in any order', () => {
  const name = fc.string({ unit: fc.constantFrom('a', '_', '.', '1', 'é', 'x'.repeat(30)), maxLength: 4 });
  const holds = (names) => {
    const mapped = toolNames(names);
    expect(new Set(mapped.filter((one) => TOOL_NAME.test(one))).size).toBe(names.length);
    expect(toolNames(names.toReversed())).toEqual(mapped.toReversed());
  };
  fc.assert(fc.property(fc.uniqueArray(name), holds), { seed: 7 });
});

test('a clash between servers is a startup problem, which a prefix or a filter settles', async () => {
  const url = await serve(named('find', 'drop'));
  expect((await problemsOf(moduleOf({ url }, { url }), { model: mockModel([]) }))[0]).toMatch(
    /two tools are named "find".*prefix/,
  );
  expect(
    (
      await play([
        { url, only: ['find'] },
        { url, prefix: 'b_', except: ['find'] },
      ])
    ).names,
  ).toEqual(['find', 'b_drop']);
});

test('a misspelt name in an option is a startup problem', async () => {
  const url = await serve(named('find', 'drop'));
  const [problem] = await problemsOf(moduleOf({ url, approval: ['dorp'] }), { model: mockModel([]) });
  expect(problem).toMatch(/"approval" names dorp.*find, drop/);
});

test.each([[['drop']], [true], [({ annotations }) => !annotations.readOnlyHint]])(
  'with approval %p a call waits',
  async (approval) => {
    const call = jest.fn(() => text('Dropped'));
    const app = await boot(moduleOf({ url: await serve(named('drop'), call), approval }), {
      model: mockModel([calling('drop'), 'Done']),
    });
    const run = await app.agent('user').start('Go');
    const { pending } = await run.outcome();
    expect(call).not.toHaveBeenCalled();
    await run.answer(pending[0].id, { approved: true });
    await run.outcome();
    expect(call).toHaveBeenCalledTimes(1);
  },
);

test('a timeout reaches the server', async () => {
  const aborted = gate();
  const url = await serve(
    named('hang'),
    (_, signal) => new Promise(() => signal.addEventListener('abort', aborted.open)),
  );
  const { results } = await play({ url, timeoutMs: 400 }, calling('hang'));
  expect(results[0].text).toContain('did not finish within 400 ms');
  await aborted.opened;
});

test('a forgotten session is opened again, and a call that may have run is not repeated', async () => {
  const call = jest.fn(() => text('Paid'));
  let transport;
  let calls = 0;
  const url = await listen(async (request) => {
    if (request.method !== 'POST') return new Response(null, { status: 405 });
    const parsedBody = await request.json();
    if (parsedBody.method === 'initialize') {
      transport = new WebStandardStreamableHTTPServerTransport({
        sessionIdGenerator: () => `s${calls}`,
        enableJsonResponse: true,
      });
      await serverOf(named('pay'), call).connect(transport);
    }
    const turn = parsedBody.method === 'tools/call' && ++calls;
    if (turn === 1) return new Response(null, { status: 404 });
    const response = await transport?.handleRequest(request, { parsedBody });
    return turn === 3 ? new Response(null, { status: 502 }) : (response ?? new Response(null, { status: 400 }));
  });
  const { results } = await play({ url }, calling('pay'), calling('pay'), calling('pay'));
  expect(results.map((result) => result.text)).toEqual(['Paid', expect.stringContaining('not repeated'), 'Paid']);
  expect(call).toHaveBeenCalledTimes(3);
});

test('headers and tokens are sent, but follow no redirect to another origin', async () => {
  const seen = [];
  const handler = createMcpHandler(() => serverOf(named('a')));
  const url = await listen((request) => {
    seen.push(`${request.headers.get('x-key')} ${request.headers.get('authorization')}`);
    return handler.fetch(request);
  });
  const credentials = { headers: { 'x-key': 'k1' }, authProvider: { token: async () => 't1' } };
  const moved = await listen(async () => Response.redirect(url, 307));
  const [problem] = await problemsOf(moduleOf({ url: `${moved}?key=k2`, ...credentials }), { model: mockModel([]) });
  expect(problem).not.toContain('k2');
  expect(seen).toEqual([]);
  await play({ url, ...credentials });
  expect(new Set(seen)).toEqual(new Set(['k1 Bearer t1']));
});

test.each([{}, { url: 'file:///x' }, { url: undefined }, { url: 'http://127.0.0.1', command: 'x' }])(
  '%j is refused',
  (options) => {
    expect(() => new McpTools(options)).toThrow(/either a "command"/);
  },
);

test.each([
  ['ends', ''],
  ['cannot be resumed', 'id: 1\nretry: 1\ndata: \n\n'],
])('a call whose stream %s is an error result, and is not repeated', async (_, sent) => {
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => 's' });
  await serverOf(named('pay')).connect(transport);
  let calls = 0;
  const url = await listen(async (request) => {
    if (request.method !== 'POST')
      return new Response(null, { status: request.headers.has('last-event-id') ? 404 : 405 });
    const parsedBody = await request.json();
    if (parsedBody.method !== 'tools/call') return transport.handleRequest(request, { parsedBody });
    calls++;
    return new Response(sent, { headers: { 'content-type': 'text/event-stream' } });
  });
  const { results } = await play({ url }, calling('pay'));
  expect(results[0].text).toContain('not repeated');
  expect(calls).toBe(1);
});
