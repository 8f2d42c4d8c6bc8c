import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent } from 'heddle';
import { McpTools } from 'heddle/mcp';
import { mockModel } from 'heddle/testing';
import { boot, calling, problemsOf } from '../support/boot';
import { until } from './listen';

const folder = mkdtempSync(join(tmpdir(), 'heddle-mcp-'));
afterAll(() => rmSync(folder, { recursive: true }));
let count = 0;

function setUp({ env, ...options } = {}) {
  const LOG = join(folder, String(count++));
  const server = {
    command: process.execPath,
    args: [join(__dirname, 'plain-server.cjs')],
    env: { LOG, ...env },
    ...options,
  };
  @Agent({ tools: ['server'] })
  class User {}
  const log = () => readFileSync(LOG, 'utf8').trim().split('\n');
  const alive = () =>
    log()
      .map(Number)
      .filter((pid) => pid && isAlive(pid));
  return {
    metadata: { providers: [{ provide: 'server', useFactory: () => new McpTools(server) }], agents: [User] },
    User,
    log,
    alive,
  };
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('the child gets only the basics and what it was given, and ends with the app', async () => {
  const { metadata, User, alive } = setUp({ env: { GIVEN: 'yes', UNSET: undefined } });
  const model = mockModel([calling('env'), 'Done']);
  const app = await boot(metadata, { model });
  await app.agent(User).run('Go');
  const names = Object.keys(JSON.parse(model.requests[1].lastText));
  expect(names.filter((name) => !/^(HOME|LOGNAME|PATH|SHELL|TERM|USER|__CF.*)$/.test(name)).sort()).toEqual([
    'GIVEN',
    'LOG',
  ]);
  expect(alive()).toHaveLength(1);
  await app.close();
  expect(alive()).toEqual([]);
});

test('a call that the server dies in is not repeated, and the next call starts a new server', async () => {
  const { metadata, User, log } = setUp();
  const model = mockModel([calling('die'), calling('env'), 'Done']);
  const app = await boot(metadata, { model });
  expect(await app.agent(User).run('Go')).toBe('Done');
  expect(model.requests[1].lastText).toMatch(/not repeated, and may have taken effect/);
  expect(model.requests[2].lastText).toContain('PATH');
  expect(log().map((line) => line.replace(/\d+/, 'start'))).toEqual(['start', 'die', 'start', 'env']);
});

test('cancelling a run reaches the server', async () => {
  const { metadata, User, log } = setUp();
  const app = await boot(metadata, { model: mockModel([calling('hang')]) });
  const run = await app.agent(User).start('Go');
  await until(() => log().includes('hang'));
  await run.cancel();
  await until(() => log().includes('aborted'));
  expect(await run.status()).toBe('cancelled');
});

test('a server that speaks only the newest protocol is used too', async () => {
  const { metadata, User, alive } = setUp({ env: { MODE: 'modern' } });
  const model = mockModel([calling('env'), 'Done']);
  await (await boot(metadata, { model })).agent(User).run('Go');
  expect(model.requests[1].lastText).toContain('"MODE":"modern"');
  expect(alive()).toHaveLength(1);
});

test('a startup that fails for another reason leaves no child', async () => {
  const { metadata, alive } = setUp();
  expect(await problemsOf(metadata)).toEqual([expect.stringContaining('needs a model')]);
  expect(alive()).toEqual([]);
});

test('a server that never answers is a startup problem, and is ended', async () => {
  const { metadata, alive } = setUp({ env: { MODE: 'mute' }, connectTimeoutMs: 100 });
  expect(await problemsOf(metadata, { model: mockModel([]) })).toEqual([
    expect.stringMatching(/Could not connect.*timed out/),
  ]);
  expect(alive()).toEqual([]);
});

test('a command that does not exist is a startup problem', async () => {
  const { metadata } = setUp({ command: join(folder, 'missing') });
  expect(await problemsOf(metadata, { model: mockModel([]) })).toEqual([
    expect.stringMatching(/Could not connect.*ENOENT/),
  ]);
});
