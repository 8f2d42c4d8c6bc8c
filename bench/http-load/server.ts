import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, Heddle, type Model, Module, textOf } from 'heddle';
import { httpHandler, nodeListener } from 'heddle/http';
import { REPLAY_MS, RUNS, wordsFor } from './workload';

let arrived: (() => void)[] = [];

/** Says nothing until all of a round's runs are under way, so they are certain to be concurrent. */
const model: Model = {
  provider: 'bench',
  id: 'paced',
  async generate({ messages, onDelta }) {
    await new Promise<void>((resolve) => {
      if (arrived.push(resolve) < RUNS) return;
      for (const release of arrived) release();
      arrived = [];
    });
    const words = wordsFor(textOf(messages.at(-1)!));
    for (const text of words) {
      onDelta?.({ type: 'text', index: 0, text });
      await sleep(20);
    }
    return { parts: [{ type: 'text', text: words.join('') }] };
  },
};

@Agent()
class Writer {}

@Module({ agents: [Writer] })
class AppModule {}

async function measure() {
  const { user, system } = process.cpuUsage();
  // Some of a request's parts are freed by finalizers, which run after a collection.
  for (let pass = 0; pass < 3; pass++) await sleep(50).then(() => gc!());
  const { heapUsed, external } = process.memoryUsage();
  return { memory: heapUsed + external, cpuMs: (user + system) / 1000, peakRss: process.resourceUsage().maxRSS * 1024 };
}

export type Measure = Awaited<ReturnType<typeof measure>>;

async function main() {
  const handler = httpHandler(await Heddle.create(AppModule, { model }), {
    agents: [Writer],
    authenticate: (request) => request.headers.get('x-user'),
    limits: { replayMs: REPLAY_MS },
  });
  const server = createServer(nodeListener(handler)).listen({ host: '127.0.0.1', port: 0, backlog: 2 * RUNS });
  server.on('listening', () => process.send!((server.address() as AddressInfo).port));
  process.on('message', async () => process.send!(await measure()));
  process.on('disconnect', () => process.exit());
}

void main();
