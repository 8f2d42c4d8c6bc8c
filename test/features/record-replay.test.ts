import { Agent, tool } from 'heddle';
import { mockModel, recordModel, replayModel } from 'heddle/testing';
import { readFileSync, writeFileSync } from 'node:fs';
import { PROTOCOLS, useServer } from '../providers/fixtures';
import { tempFile } from '../stores/temp-file';
import { boot, calling } from '../support/boot';

const server = useServer();

async function run(model, { input = 'Try it', agent = {}, options = {} } = {}) {
  @Agent({ systemPrompt: 'Be brief.', tools: [tool({ name: 'ping', execute: () => 'pong' })], ...agent })
  class Pinger {}
  return (await boot({ agents: [Pinger] }, { model })).agent(Pinger).run(input, options);
}

async function recorded() {
  const path = tempFile('replies.jsonl');
  await run(recordModel(mockModel([calling('ping'), 'Two\r\nlines']), path));
  return { path, text: readFileSync(path, 'utf8') };
}

test.each(PROTOCOLS)(
  'what %s said is replayed with no server, from a file with no key or URL',
  async (provider, id) => {
    const path = tempFile('new/replies.jsonl');
    server.reply({ reasoning: 'Ping.', ...calling('ping') }, 'It works');
    await run(recordModel(server.model(provider, id, { headers: { 'x-token': 'test-key-two' } }), path));
    expect(await run(replayModel(path))).toBe('It works');
    expect(server.requests).toHaveLength(2);
    expect(readFileSync(path, 'utf8')).not.toMatch(/test-key|127\.0\.0\.1/);
  },
);

test("a run's secrets are not recorded, and a replay may have others", async () => {
  const path = tempFile('replies.jsonl');
  const withPin = (pin) => ({ input: `Say ${pin}`, options: { secrets: { pin } } });
  await run(
    recordModel(
      mockModel(({ lastText }) => lastText),
      path,
    ),
    withPin('hunter2-xyz'),
  );
  expect(readFileSync(path, 'utf8')).not.toContain('hunter2');
  expect(await run(replayModel(path), withPin('stand-in'))).toBe('Say stand-in');
});

test('a request that was made twice gets its replies in order, and recording again replaces the file', async () => {
  const { path } = await recorded();
  const recorder = recordModel(mockModel(['a', 'b']), path);
  await run(recorder);
  await run(recorder);
  const model = replayModel(path);
  expect([await run(model), await run(model)]).toEqual(['a', 'b']);
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['no last line break', (text) => text.trimEnd()],
])('a file with %s still loads', async (_, change) => {
  const { path, text } = await recorded();
  writeFileSync(path, change(text));
  expect(await run(replayModel(path))).toBe('Two\r\nlines');
});

test.each([
  [(text) => text.slice(0, -20), 'line 3 is not a recorded reply'],
  [(text) => text.replace('"args"', '"arg"'), 'line 2 is not a recorded reply'],
  [(text) => text.replace('"version":1', '"version":2'), 'has format 2'],
  [() => '', 'line 1 is not its header'],
  [() => Buffer.from([0xff, 0xfe]), 'cannot be read'],
])('a damaged file is named: %#', async (change, message) => {
  const { path, text } = await recorded();
  writeFileSync(path, change(text));
  expect(() => replayModel(path)).toThrow(message);
});

test.each([
  [{ agent: { systemPrompt: 'Be kind.' } }, 'system prompt'],
  [{ agent: { tools: [] } }, 'tools'],
  [{ agent: { temperature: 1 } }, 'settings'],
  [{ input: 'Other' }, 'conversation'],
])('a stale recording says what changed: %j', async (change, part) => {
  await expect(run(replayModel((await recorded()).path), change)).rejects.toThrow(
    `the nearest differs in its ${part}. Record`,
  );
});
