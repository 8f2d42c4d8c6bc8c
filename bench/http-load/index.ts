// 1,000 concurrent streaming runs over loopback HTTP, a tenth of them with a reconnection. It fails if a word is lost
// or memory keeps growing. Run: node -r ./scripts/register.cjs bench/http-load/index.ts
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import type { Measure } from './server';
import { REPLAY_MS, ROUNDS, RUNS, WORDS, wordsFor } from './workload';

const DEADLINE_MS = 180_000;
const MAX_GROWTH = 1024 * 1024;

interface Received {
  readonly words: string[];
  runId?: string;
  lastId?: string;
  output?: string;
}

async function open(port: number, path: string, headers: Record<string, string>, body?: object) {
  const sent = request({ host: '127.0.0.1', port, path, method: body ? 'POST' : 'GET', headers, agent: false });
  const [response] = await once(sent.end(JSON.stringify(body)), 'response');
  return response as IncomingMessage;
}

/** Hangs up once it has `enough` words. */
async function read(response: IncomingMessage, received: Received, enough = Infinity): Promise<void> {
  const parser = createParser({
    onEvent({ id, data }) {
      const { type, runId, text, output } = JSON.parse(data);
      if (type === 'textDelta') received.words.push(text);
      Object.assign(received, { runId, lastId: id, output: output ?? received.output });
    },
  });
  for await (const text of response.setEncoding('utf8')) {
    parser.feed(text);
    if (received.words.length >= enough) return;
  }
}

async function isIntact(port: number, input: string, reconnects: boolean): Promise<boolean> {
  const headers = { 'x-user': input, 'content-type': 'application/json', accept: 'text/event-stream' };
  const received: Received = { words: [] };
  await read(await open(port, '/agents/Writer/runs', headers, { input }), received, reconnects ? WORDS / 3 : Infinity);
  if (reconnects) {
    const path = `/runs/${received.runId}/events`;
    await read(await open(port, path, { ...headers, 'last-event-id': received.lastId! }), received);
  }
  const expected = wordsFor(input).join('');
  return received.words.join('') === expected && received.output === expected;
}

async function main() {
  const server = fork(join(__dirname, 'server.ts'), { execArgv: [...process.execArgv, '--expose-gc'] });
  setTimeout(() => process.exit(1), DEADLINE_MS).unref();
  const [port] = await once(server, 'message');
  const measure = async (): Promise<Measure> => {
    server.send('measure');
    return (await once(server, 'message'))[0];
  };
  const mb = (bytes: number) => Number((bytes / 2 ** 20).toFixed(1));

  const measures = [await measure()];
  const rows = [];
  for (let round = 1; round <= ROUNDS; round++) {
    const { cpuMs: cpuBefore } = await measure();
    const began = performance.now();
    const runs = Array.from({ length: RUNS }, (_, index) => isIntact(port, `r${round}u${index}`, index % 10 === 0));
    const lost = (await Promise.all(runs)).filter((intact) => !intact).length;
    const wallMs = Math.round(performance.now() - began);
    const { cpuMs } = await measure();
    await sleep(REPLAY_MS);
    const after = await measure();
    measures.push(after);
    rows.push({
      lost,
      wallMs,
      serverCpuMs: Math.round(cpuMs - cpuBefore),
      memoryMb: mb(after.memory),
      peakRssMb: mb(after.peakRss),
    });
  }
  server.disconnect();

  // The first round loads code and fills the memory store, which keeps the last 1,000 runs.
  const growth = measures[ROUNDS].memory - measures[1].memory;
  console.log(
    `${ROUNDS} rounds of ${RUNS} concurrent runs, each of ${WORDS} words 20 ms apart, on Node ${process.version}`,
  );
  console.table(rows);
  console.log(
    `Memory: ${mb(measures[0].memory)} MB before any request; ${mb(growth)} MB of growth after the first round.`,
  );
  if (rows.some(({ lost }) => lost > 0) || growth > MAX_GROWTH) process.exitCode = 1;
}

void main();
