import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AgentCard, Message, Task } from '@a2a-js/sdk';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { agentCardHandler, jsonRpcHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import express from 'express';
import { Agent } from 'heddle';
import { A2aAgent } from 'heddle/a2a';
import { mockModel } from 'heddle/testing';
import { boot, calling, listen, Pricer, publish, until, valuesOf } from './support';

@Agent({ tools: [A2aAgent] })
class Boss {}

/** Starts a run whose model calls the remote agent once, and then repeats the result. */
async function delegate(options, args = { input: 'Do it' }) {
  const model = mockModel(({ messages, tools, lastText }) =>
    messages.length === 1 ? calling(tools[0].name, args) : lastText,
  );
  const remote = new A2aAgent({ headers: (ctx) => ({ 'x-user': ctx.user }), ...options });
  const app = await boot({ providers: [{ provide: A2aAgent, useValue: remote }], agents: [Boss] }, { model });
  return { model, run: await app.agent(Boss).start('Go', { user: 'ada' }) };
}

/** An agent on the official SDK alone. `respond` gives the JSON of a message, or of a task at rest. */
async function official(respond) {
  const server = express();
  const url = await listen(server);
  const card = AgentCard.fromJSON({
    name: 'Travel Desk',
    description: 'Books trips',
    skills: [{ id: 'fly', name: 'Flights', description: 'Finds flights' }],
    capabilities: {},
    supportedInterfaces: [{ url: `${url}/rpc`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
  });
  const execute = async ({ taskId, contextId, userMessage }, bus) => {
    const reply = respond(valuesOf(userMessage)[0]);
    const event = reply.status
      ? AgentEvent.task(Task.fromJSON({ id: taskId, contextId, ...reply }))
      : AgentEvent.message(Message.fromJSON(reply));
    bus.publish(event);
    bus.finished();
  };
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), {
    execute,
    cancelTask: async () => {},
  });
  server.use('/.well-known/agent-card.json', agentCardHandler({ agentCardProvider: requestHandler }));
  server.use('/rpc', jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
  return url;
}

const says = (text) => ({ messageId: 'm', role: 'ROLE_AGENT', parts: [{ text }] });
const task = (state, text, more) => ({
  status: { state: `TASK_STATE_${state}`, message: text && says(text) },
  ...more,
});

test('the card becomes a tool, and a plain message its result', async () => {
  const { model, run } = await delegate({ url: await official((text) => says(`You said: ${text}`)) });
  assert.equal((await run.outcome()).output, 'You said: Do it');
  const [{ name, description }] = model.requests[0].tools;
  assert.deepEqual([name, description], ['Travel_Desk', 'Books trips\n- Flights: Finds flights']);
});

test('artifacts carry over, media included', async () => {
  const parts = [{ text: 'Booked' }, { data: { seat: 4 } }, { raw: 'AAAA', mediaType: 'image/png' }];
  const { model, run } = await delegate({
    url: await official(() => task('COMPLETED', '', { artifacts: [{ artifactId: 'a', parts }] })),
  });
  assert.equal((await run.outcome()).output, 'Booked\n{"seat":4}');
  assert.deepEqual(model.requests[1].messages.at(-1).parts[0].media, [
    { type: 'image', data: 'AAAA', mediaType: 'image/png' },
  ]);
});

test('input required makes the run wait for a person, and no message is sent twice', async () => {
  const heard = [];
  const url = await official((text) =>
    heard.push(text) === 1 ? task('INPUT_REQUIRED', 'Where to?') : task('COMPLETED', `Off to ${text}`),
  );
  const { model, run } = await delegate({ url });
  const { status, pending } = await run.outcome();
  assert.deepEqual([status, pending[0].question, model.requests.length], ['waiting', 'Travel Desk asks: Where to?', 1]);
  await run.answer(pending[0].id, 'Oslo');
  assert.equal((await run.outcome()).output, 'Off to Oslo');
  assert.deepEqual(heard, ['Do it', 'Oslo']);
});

for (const state of ['FAILED', 'REJECTED', 'CANCELED', 'AUTH_REQUIRED']) {
  test(`a task that is ${state} is an error result`, async () => {
    const { model, run } = await delegate({ url: await official(() => task(state, 'Sorry')) });
    assert.match((await run.outcome()).output, /is not done.*Sorry/);
    assert.equal(model.requests[1].messages.at(-1).parts[0].isError, true);
  });
}

test("a Heddle agent's approvals are put to a person here, one by one", async () => {
  const { url, log } = await publish([
    { toolCalls: [1, 2].map((cents) => ({ name: 'refund', args: { cents } })) },
    'Paid.',
  ]);
  const { run } = await delegate({ url });
  for (const cents of [1, 2]) {
    const [{ id, question }] = (await run.outcome()).pending;
    assert.equal(question, `Billing asks: Approve refund with {"cents":${cents}}?`);
    await run.answer(id, { approved: cents === 2 });
  }
  assert.equal((await run.outcome()).output, 'Paid.');
  assert.deepEqual(log, ['ada 2']);
});

test("a Heddle agent's input schema becomes the tool's", async () => {
  const { url } = await publish([{ json: { cents: 2 } }], { agent: Pricer });
  const { model, run } = await delegate({ url: url.slice(0, -1) }, { cents: 1 });
  assert.equal((await run.outcome()).output, '{"cents":2}');
  assert.deepEqual(model.requests[0].tools[0].parameters.required, ['cents']);
});

test('cancelling the run, or a timeout, cancels the remote task', async () => {
  const { url, log } = await publish(() => calling('hang'));
  const { run } = await delegate({ url });
  await until(() => log.length === 1);
  await run.cancel();
  await until(() => log.length === 2);
  assert.match((await (await delegate({ url, timeoutMs: 500 })).run.outcome()).output, /did not finish within/);
  await until(() => log.length === 4);
  assert.deepEqual(log, ['hanging', 'aborted', 'hanging', 'aborted']);
});

test('a run that is cancelled before it knows the remote task still cancels it', async () => {
  let arrived = false;
  let cancelled = false;
  const authenticate = () => ((arrived = true), until(() => cancelled).then(() => 'ada'));
  const { app, url } = await publish(() => calling('hang'), { authenticate });
  const { run } = await delegate({ url });
  await until(() => arrived);
  await run.cancel();
  cancelled = true;
  await until(async () => (await app.listRuns({ status: 'cancelled' })).length === 1);
  assert.equal((await app.listRuns()).length, 1);
});

test('a card that is missing, or would send the headers elsewhere, is a startup problem', async () => {
  const elsewhere = await listen((_, response) => response.writeHead(404).end());
  await assert.rejects(delegate({ url: elsewhere }), /Could not read the agent card.*404/);
  await assert.rejects(delegate({ url: (await publish([], { url: elsewhere })).url }), /must not get your "headers"/);
});

test('a header that a refusal quotes does not reach the model', async () => {
  const server = express();
  const url = await listen(server);
  const supportedInterfaces = [{ url: `${url}/rpc`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }];
  server.get('/.well-known/agent-card.json', (_, response) => response.json({ name: 'Desk', supportedInterfaces }));
  server.post('/rpc', (request, response) => response.status(401).send(`Refused ${request.headers.authorization}`));
  const { run } = await delegate({ url, headers: { authorization: 'Bearer hidden-1' } });
  assert.match((await run.outcome()).output, /Refused Bearer \[redacted]/);
});
