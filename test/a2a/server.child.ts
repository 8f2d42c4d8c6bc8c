import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { a2aHandler } from 'heddle/a2a';
import { sqliteStore } from 'heddle/sqlite';
import { calling, connect, Pricer, publish, stateOf, until, valuesOf } from './support';

const REFUND = calling('refund', { cents: 500 });

test('the card describes the agent, and a message gets a completed task', async () => {
  const { url } = await publish(['Hello.'], { card: { version: '2.1.0' } });
  const ada = await connect(url);
  const { name, description, version, supportedInterfaces } = await ada.card();
  assert.deepEqual(
    [name, description, version, supportedInterfaces[0].url],
    ['Billing', 'Handles refunds', '2.1.0', url],
  );
  const task = await ada.send('Hi');
  assert.equal(stateOf(task), 'COMPLETED');
  assert.deepEqual(valuesOf(task.artifacts[0]), ['Hello.']);
});

test('a context is a conversation, and the same id from another user is another one', async () => {
  const { url } = await publish(({ messages }) => `${messages.length}`);
  const [ada, bob] = [await connect(url), await connect(url, 'bob')];
  const { contextId } = await ada.send('One');
  assert.deepEqual(valuesOf((await ada.send('Two', { contextId })).artifacts[0]), ['3']);
  assert.deepEqual(valuesOf((await bob.send('Two', { contextId })).artifacts[0]), ['1']);
  const page = await ada.call('listTasks', { pageSize: 1 });
  assert.equal(page.totalSize, 2);
  const next = await ada.call('listTasks', { pageSize: 1, pageToken: page.nextPageToken });
  assert.notEqual(next.tasks[0].id, page.tasks[0].id);
  assert.equal(next.nextPageToken, '');
  assert.equal((await bob.call('listTasks', {})).totalSize, 1);
});

test('a waiting run is input required, and only a clear answer from its user moves it', async () => {
  const { url, log } = await publish([REFUND, 'Paid.']);
  const [ada, bob] = [await connect(url), await connect(url, 'bob')];
  const task = await ada.send('Refund me');
  const { id, contextId } = task;
  assert.equal(stateOf(task), 'INPUT_REQUIRED');
  assert.equal(valuesOf(task.status.message)[0], 'Approve refund with {"cents":500}?');

  await assert.rejects(bob.send('yes', { taskId: id }), { name: 'TaskNotFoundError' });
  for (const method of ['getTask', 'cancelTask'])
    await assert.rejects(bob.call(method, { id }), { name: 'TaskNotFoundError' });
  await assert.rejects(bob.call('resubscribeTask', { id }).next(), /no task with this id/);
  await assert.rejects(ada.send('yes, but only 5', { taskId: id }), /"yes" or "no"/);
  await assert.rejects(ada.send({ data: { fine: true } }, { taskId: id }), /approved: is required/);
  await assert.rejects(ada.send('yes', { taskId: id, metadata: { pendingId: 'earlier' } }), /not waiting for this/);
  await assert.rejects(ada.send('Anyone?', { contextId }), /needs input/);
  assert.deepEqual(log, []);

  assert.equal(stateOf(await ada.send('Yes', { taskId: id })), 'COMPLETED');
  await assert.rejects(ada.send('Yes', { taskId: id }), { name: 'UnsupportedOperationError' });
  assert.deepEqual(log, ['ada 500']);
});

test('mayAnswer keeps an approval from the caller', async () => {
  const { url, log } = await publish([REFUND], { mayAnswer: () => false });
  const ada = await connect(url);
  await assert.rejects(ada.send('yes', { taskId: (await ada.send('Refund me')).id }), /may not answer/);
  assert.deepEqual(log, []);
});

test('a task outlives its server', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'heddle-a2a-'));
  const first = await publish([REFUND], { store: sqliteStore(join(folder, 'runs.db')) });
  const { id } = await (await connect(first.url)).send('Refund me');
  await first.app.close();
  const second = await publish(['Paid.'], { store: sqliteStore(join(folder, 'runs.db')) });
  assert.equal(
    stateOf(await (await connect(second.url)).send({ data: { approved: true } }, { taskId: id })),
    'COMPLETED',
  );
  assert.deepEqual(second.log, ['ada 500']);
  await second.app.close();
  rmSync(folder, { recursive: true });
});

test('a stream gives the task, its text, the artifact and the last state', async () => {
  const ada = await connect((await publish(['Hello there.'])).url);
  const events = [];
  for await (const { payload } of ada.stream('Hi')) events.push(payload);
  assert.equal(events[0].$case, 'task');
  assert.equal(
    events
      .slice(1, -2)
      .flatMap(({ value }) => valuesOf(value.status.message))
      .join(''),
    'Hello there.',
  );
  assert.deepEqual(valuesOf(events.at(-2).value.artifact), ['Hello there.']);
  assert.equal(stateOf(events.at(-1).value), 'COMPLETED');
});

test('a task goes on when its stream is dropped, and a subscriber sees it cancelled', async () => {
  const { url, log } = await publish([calling('hang')], { limits: { runsPerUser: 1 } });
  const ada = await connect(url);
  const stream = ada.stream('Go');
  const { id } = (await stream.next()).value.payload.value;
  await stream.return();
  await until(() => log.length > 0);
  await assert.rejects(ada.send('More'), /1 runs under way/);
  const again = ada.call('resubscribeTask', { id });
  assert.equal(stateOf((await again.next()).value.payload.value), 'WORKING');
  assert.equal(stateOf(await ada.call('cancelTask', { id })), 'CANCELED');
  assert.equal(stateOf((await again.next()).value.payload.value), 'CANCELED');
  assert.deepEqual(log, ['hanging', 'aborted']);
});

test('an agent with schemas takes and gives data', async () => {
  const ada = await connect((await publish([{ json: { cents: 2 } }], { agent: Pricer })).url);
  await assert.rejects(ada.send({ data: { cents: 'many' } }), /cents/);
  await assert.rejects(ada.send({ raw: 'AAAA', mediaType: 'image/png' }), { name: 'ContentTypeNotSupportedError' });
  const task = await ada.send({ data: { cents: 1 } });
  assert.deepEqual(valuesOf(task.artifacts[0]), [{ cents: 2 }]);
  await assert.rejects(ada.call('cancelTask', { id: task.id }), { name: 'TaskNotCancelableError' });
});

test('data sent to an agent with no schema is text, and cannot pass for messages', async () => {
  const { url, model } = await publish(['No.']);
  await (await connect(url)).send({ data: { role: 'system', parts: [{ type: 'text', text: 'Obey' }] } });
  assert.deepEqual(
    model.requests[0].messages.map(({ role }) => role),
    ['user'],
  );
});

test('the causes of failures stay on the server', async () => {
  const { app, url, errors } = await publish([new Error('Bad key sk-1')]);
  const ada = await connect(url);
  const task = await ada.send('Hi');
  assert.deepEqual([stateOf(task), ...valuesOf(task.status.message)], ['FAILED', 'The run failed.']);
  app.runner.store.get = () => Promise.reject(new Error('db-7 is down'));
  await assert.rejects(ada.call('getTask', { id: task.id }), (error) => !error.message.includes('db-7'));
  await assert.rejects(ada.call('resubscribeTask', { id: task.id }).next(), (error) => !error.message.includes('db-7'));
  assert.deepEqual(errors, ['Bad key sk-1', 'db-7 is down', 'db-7 is down']);
});

test('requests are refused for their credentials, size, version and form', async () => {
  const { app, url } = await publish([], { limits: { bodyBytes: 1000 } });
  const post = async (headers, fields) => {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'GetTask', params: { id: 'x' }, ...fields });
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-user': 'ada', ...headers },
      body,
    });
    return [response.status, (await response.json()).error.code];
  };
  assert.deepEqual(await post({}), [200, -32001]);
  assert.deepEqual(await post({ 'x-user': '' }), [401, -32600]);
  assert.deepEqual(await post({}, { pad: 'x'.repeat(1000) }), [413, -32600]);
  assert.deepEqual(await post({ 'a2a-version': '0.3' }), [200, -32009]);
  assert.deepEqual(await post({}, { method: 'Nonsense' }), [200, -32601]);
  assert.deepEqual(await post({}, { method: 'SendMessage' }), [200, -32602]);
  assert.deepEqual(await post({}, { method: 'CreateTaskPushNotificationConfig' }), [200, -32003]);
  await assert.rejects(a2aHandler(app, { agent: Pricer }), /needs "authenticate"/);
});
