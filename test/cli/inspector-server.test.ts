import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { buildInspector, project, startInspector } from './heddle';

const place = project();
let inspector;
let url;
let authorization;

beforeAll(async () => {
  buildInspector();
  inspector = await startInspector(place);
  url = new URL(inspector.url);
  authorization = `Bearer ${url.hash.slice('#token='.length)}`;
});

afterAll(async () => expect((await inspector.stop()).code).toBe(0));

async function send(path, headers = {}, body?) {
  const method = body ? 'POST' : 'GET';
  const sent = request({
    host: url.hostname,
    port: url.port,
    path,
    method,
    headers: { 'content-type': 'application/json', ...headers },
  });
  const [response] = await once(sent.end(JSON.stringify(body)), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test('the page is on loopback, holds no token and may run only its own script', async () => {
  const page = await send('/');
  expect(url.hostname).toBe('127.0.0.1');
  expect(page.status).toBe(200);
  expect(page.body).not.toContain(url.hash.slice(7));
  expect(page.headers['content-security-policy']).toMatch(
    /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
  );
});

test.each([
  ['no token', () => ({}), 401],
  ['a wrong token', () => ({ authorization: 'Bearer wrong' }), 401],
  ['another host name', () => ({ authorization, host: `localhost.example.test:${url.port}` }), 403],
  ['another origin', () => ({ authorization, origin: 'http://example.test' }), 403],
  ['a page on another port', () => ({ authorization, origin: 'http://127.0.0.1:1' }), 403],
  ['a sandboxed page', () => ({ authorization, origin: 'null' }), 403],
])('a request with %s reads and starts nothing', async (_, headers, status) => {
  expect((await send('/api/inspect/app', headers())).status).toBe(status);
  expect((await send('/api/agents/Support/runs', headers(), { input: 'hello' })).status).toBe(status);
  expect((await send('/api/inspect/runs', { authorization })).body).toBe('[]');
});

test('no path reaches a file', async () => {
  expect((await send('/../../package.json', { authorization })).status).toBe(404);
});

test('the page itself starts a run and reads its steps', async () => {
  const headers = { authorization, origin: url.origin };
  const started = await send('/api/agents/Brewer/runs', { ...headers, accept: 'text/event-stream' }, { input: '' });
  const run = JSON.parse((await send(`/api/inspect/runs/${started.headers['heddle-run-id']}`, headers)).body);
  expect(run.steps.filter(({ kind }) => kind === 'action')).toMatchObject([
    { name: 'kettle', status: 'failed', summary: 'The kettle is broken' },
    { name: 'pot', status: 'finished', changes: ['tea = true', expect.stringMatching(/^recipe = "Stir.*…$/)] },
  ]);
});

test('a port that is taken is named', async () => {
  const { code, stderr } = await place.heddle(['dev', 'app.cjs', '--port', url.port]);
  expect(stderr).toContain(`cannot use port ${url.port}`);
  expect(code).toBe(1);
});
