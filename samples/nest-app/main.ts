import { randomUUID } from 'node:crypto';
import { NestFactory } from '@nestjs/core';
import type { Outcome } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, serveAgents } from './app';

async function main() {
  const model = sampleModel([
    { toolCalls: [{ name: 'find', args: { id: '7' } }] },
    'Order 7 is a ukulele for $49.00.',
    { toolCalls: [{ name: 'refund', args: { orderId: '7', cents: 4900 } }] },
    'I have refunded $49.00.',
  ]);
  const token = randomUUID();
  const nest = await NestFactory.create(AppModule.with(model), { logger: ['error'] });
  serveAgents(nest, new Map([[token, 'clerk']]));
  await nest.enableShutdownHooks().listen(0, '127.0.0.1');
  await visit(await nest.getUrl(), token).finally(() => nest.close());
}

/** Plays the part of a client. */
async function visit(url: string, token: string) {
  const get = async (path: string) => console.log(`GET ${path}\n  ${await (await fetch(url + path)).text()}`);
  const post = async (path: string, body: object) => {
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'text/event-stream',
    };
    const events = await (await fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body) })).text();
    const outcome = JSON.parse(events.split('\ndata: ').at(-1)!) as Outcome & { runId: string };
    const detail = outcome.status === 'finished' ? outcome.output : outcome.status;
    console.log(`POST ${path} ${JSON.stringify(body)}\n  ${detail}`);
    return outcome;
  };

  await get('/summaries/7');
  let outcome = await post('/ai/agents/Support/runs', { input: 'Order 7 arrived cracked. Refund it in full.' });
  while (outcome.status === 'waiting') {
    const answer = { pendingId: outcome.pending[0].id, answer: { approved: true } };
    outcome = await post(`/ai/runs/${outcome.runId}/answers`, answer);
  }
  await get('/orders/7');
}

void main();
