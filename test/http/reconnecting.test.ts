import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { memoryStore } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { EventSource } from 'undici';
import { calling, gate } from '../support/boot';
import { eventsOf, serve, Support, textOf } from './serve';

const from = (event) => ({ 'last-event-id': event.id });

test('a client that drops out gets each event once, and the run goes on meanwhile', async () => {
  const { opened, open } = gate();
  const { ann } = await serve([{ text: 'Let me look. ', ...calling('find', { id: '7' }) }, () => opened]);
  const response = await ann.stream('/agents/Support/runs', { input: 'Hi' });
  const before = await eventsOf(response, ({ type }) => type === 'textDelta');
  const again = await ann.get(`/runs/${before[0].runId}/events`, from(before.at(-1)));
  open('It shipped.');
  expect(textOf([...before, ...(await eventsOf(again))])).toBe('Let me look. It shipped.');
});

test('after the run is over, any event id leads to exactly the rest, across an approval', async () => {
  const { ann } = await serve([{ text: 'One moment.', ...calling('refund', { id: '7' }) }, 'It is refunded.']);
  const { runId, pending } = (await ann.ask('Refund 7')).at(-1);
  await eventsOf(await ann.stream(`/runs/${runId}/answers`, { pendingId: pending[0].id, answer: { approved: true } }));
  const all = await eventsOf(await ann.get(`/runs/${runId}/events`));
  expect(textOf(all)).toBe('One moment.It is refunded.');
  for (const [index, event] of all.slice(0, -1).entries()) {
    expect(await eventsOf(await ann.get(`/runs/${runId}/events`, from(event)))).toEqual(all.slice(index + 1));
  }
  expect((await ann.get(`/runs/${runId}/events`, from(all.at(-1)))).status).toBe(204);
});

test('a reader who is still catching up when the run is answered gets the later outcome', async () => {
  const { ann, handler } = await serve([calling('refund', { id: '7' }), 'It is refunded.']);
  const { runId, pending } = (await ann.ask('Refund 7')).at(-1);
  const slow = await handler(new Request(`http://localhost/runs/${runId}/events`, { headers: { 'x-user': 'ann' } }));
  await eventsOf(await ann.stream(`/runs/${runId}/answers`, { pendingId: pending[0].id, answer: { approved: true } }));
  expect((await eventsOf(slow)).at(-1).status).toBe('finished');
});

test('EventSource reads a run', async () => {
  const { url, app } = await serve(['Hello there.'], { authenticate: () => 'ann' });
  const run = await app.agent(Support).start('Hi', { user: 'ann' });
  const source = new EventSource(`${url}/runs/${run.id}/events`);
  const outcome = await new Promise((resolve) => {
    source.onmessage = ({ data }) => JSON.parse(data).type === 'outcome' && resolve(JSON.parse(data));
  });
  source.close();
  expect(outcome.output).toBe('Hello there.');
});

test('no text can break out of its event', async () => {
  const { ann } = await serve(({ lastText }) => lastText);
  const pieces = fc.array(fc.constantFrom('\n', '\r', '\u2028', '\0', 'data: {}', 'id: 9', '\ud800', ' '));
  const echoes = fc.asyncProperty(
    pieces,
    async (some) => textOf(await ann.ask(`x${some.join('')}`)) === `x${some.join('')}`,
  );
  await fc.assert(echoes, { seed: 1, numRuns: 25 });
});

test('events are kept for a bounded time, and the outcome after that', async () => {
  const { ann } = await serve(['Hello there.'], { limits: { replayMs: 1 } });
  const [{ runId }] = await ann.ask('Hi');
  await sleep(20);
  expect(await eventsOf(await ann.get(`/runs/${runId}/events`))).toMatchObject([
    { type: 'outcome', output: 'Hello there.' },
  ]);
});

test('events are kept up to a total size, the oldest runs going first', async () => {
  const { ann } = await serve(() => 'Hello there.', { limits: { replayBytes: 16_000 } });
  const ids = [];
  for (let count = 0; count < 20; count++) ids.push((await ann.ask('Hi'))[0].runId);
  const replay = async (id) => textOf(await eventsOf(await ann.get(`/runs/${id}/events`)));
  expect([await replay(ids[0]), await replay(ids.at(-1))]).toEqual(['', 'Hello there.']);
});

test('a reader that stalls holds no backlog: it is told of the gap and gets the whole output', async () => {
  const output = 'word '.repeat(5000);
  const { handler, app } = await serve([output], { limits: { replayBytes: 80_000 } });
  const headers = { 'x-user': 'ann', 'content-type': 'application/json', accept: 'text/event-stream' };
  const stalled = await handler(
    new Request('http://localhost/agents/Support/runs', { method: 'POST', headers, body: '{"input":"Hi"}' }),
  );
  await (await app.findRun(stalled.headers.get('heddle-run-id'))).outcome();
  await sleep(20);
  const events = await eventsOf(stalled);
  expect(events.length).toBeLessThan(100);
  expect([events[0].type, events.at(-1).output]).toEqual(['gap', output]);
});

test('a stream ends with its outcome even if the store has forgotten the run', async () => {
  const { opened, open } = gate();
  const { ann } = await serve(() => opened, { store: memoryStore({ maxRuns: 1 }) });
  const responses = await Promise.all([1, 2, 3].map(() => ann.stream('/agents/Support/runs', { input: 'Hi' })));
  open('Done.');
  for (const response of responses) expect((await eventsOf(response)).at(-1).output).toBe('Done.');
});

test('with a shared store, any server follows and answers a run that a worker executes', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'heddle-http-'));
  const store = () => sqliteStore(join(folder, 'runs.db'));
  const worker = await serve([calling('refund', { id: '7' }), 'It is refunded.'], { store: store() });
  const first = await serve([], { store: store(), execute: false });
  const second = await serve([], { store: store(), execute: false });
  const waiting = (await first.ann.ask('Refund 7')).at(-1);
  const answer = { pendingId: waiting.pending[0].id, answer: { approved: true } };
  expect(textOf(await eventsOf(await second.ann.stream(`/runs/${waiting.runId}/answers`, answer)))).toBe(
    'It is refunded.',
  );
  const caughtUp = await eventsOf(await first.ann.get(`/runs/${waiting.runId}/events`, from(waiting)));
  expect(caughtUp).toMatchObject([{ status: 'finished', output: 'It is refunded.' }]);

  const queued = await worker.app.close().then(() => first.ann.stream('/agents/Support/runs', { input: 'Hi' }));
  await Promise.all([first.app.close(), second.app.close()]);
  expect(await eventsOf(queued)).toMatchObject([{ type: 'error', error: { code: 'CLOSED' } }]);
  rmSync(folder, { recursive: true });
});
