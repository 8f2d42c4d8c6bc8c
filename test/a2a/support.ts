import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { afterEach } from 'node:test';
import { SendMessageRequest, taskStateToJSON } from '@a2a-js/sdk';
import { ClientFactory } from '@a2a-js/sdk/client';
import { Agent, Heddle, Injectable, LLMDescription, Module, RunContext, Tool } from 'heddle';
import { a2aHandler } from 'heddle/a2a';
import { nodeListener } from 'heddle/http';
import { mockModel } from 'heddle/testing';
import { z } from 'zod';

const cleanups = [];
afterEach(() => Promise.all(cleanups.splice(0).map((clean) => clean())));

export const calling = (name, args = {}) => ({ toolCalls: [{ name, args }] });
export const stateOf = ({ status }) => taskStateToJSON(status.state).replace('TASK_STATE_', '');
export const valuesOf = ({ parts }) => parts.map(({ content }) => content.value);

export async function until(condition) {
  while (!(await condition())) await new Promise((resolve) => setTimeout(resolve, 10));
}

export async function boot(metadata, options) {
  @Module(metadata)
  class AppModule {}
  const app = await Heddle.create(AppModule, options);
  cleanups.push(() => app.close({ timeoutMs: 0 }));
  return app;
}

export async function listen(listener) {
  const server = createServer(listener);
  cleanups.push(() => server.close().closeAllConnections());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return `http://127.0.0.1:${server.address().port}`;
}

@Injectable()
class Till {
  log = [];

  @Tool({ approval: true })
  refund(cents: number, ctx: RunContext) {
    this.log.push(`${ctx.user} ${cents}`);
    return 'Refunded';
  }

  @Tool()
  hang(ctx: RunContext) {
    this.log.push('hanging');
    return new Promise(() => ctx.signal.addEventListener('abort', () => this.log.push('aborted')));
  }
}

@Agent({ tools: [Till] })
@LLMDescription('Handles refunds')
class Billing {}

const Order = z.object({ cents: z.number() });

@Agent({ input: Order, output: Order })
export class Pricer {}

/** Publishes an agent under /billing. */
export async function publish(script, { store, ...options } = {}) {
  const model = mockModel(script);
  const app = await boot({ providers: [Till], agents: [Billing, Pricer] }, { model, store });
  const errors = [];
  const authenticate = ({ headers }) => headers.get('x-user');
  const handler = await a2aHandler(app, {
    agent: Billing,
    authenticate,
    onError: ({ message }) => errors.push(message),
    ...options,
  });
  const url = `${await listen(nodeListener(handler))}/billing/`;
  return { app, model, url, errors, log: app.get(Till).log };
}

/** The official client, as one user. */
export async function connect(url, user = 'ada') {
  const client = await new ClientFactory().createFromUrl(url);
  const options = { serviceParameters: { 'x-user': user } };
  const request = (part, fields, configuration) => {
    const parts = [typeof part === 'string' ? { text: part } : part];
    return SendMessageRequest.fromJSON({
      message: { messageId: randomUUID(), role: 'ROLE_USER', parts, ...fields },
      configuration,
    });
  };
  return {
    card: () => client.getAgentCard(),
    send: (...message) => client.sendMessage(request(...message), options),
    stream: (...message) => client.sendMessageStream(request(...message), options),
    call: (method, params) => client[method](params, options),
  };
}
