// Prints how many bytes of heap each further run keeps. It needs --expose-gc.
import { Agent, Heddle, Module, tool } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { mockModel } from 'heddle/testing';
import { setTimeout as sleep } from 'node:timers/promises';

const [runs, file] = [Number(process.argv[2]), process.argv[3]];

@Agent({ tools: [tool({ name: 'work', approval: file !== undefined, execute: () => 'x'.repeat(1000) })] })
class Worker {}

@Module({ agents: [Worker] })
class AppModule {}

async function main() {
  const model = mockModel(({ messages }) => (messages.length > 1 ? 'Done' : { toolCalls: [{ name: 'work' }] }), {
    record: false,
  });
  await using app = await Heddle.create(AppModule, { model, store: file ? sqliteStore(file) : undefined });
  const heapAfter = async (count) => {
    for (let n = 0; n < count; n++) {
      const { status } = await (await app.agent(Worker).start(`${n} `.repeat(500))).outcome();
      if (status !== (file ? 'waiting' : 'finished')) throw new Error(`A run is ${status}`);
    }
    await sleep(100);
    globalThis.gc();
    return process.memoryUsage().heapUsed;
  };
  const before = await heapAfter(Math.min(runs, 5000));
  console.log(((await heapAfter(runs)) - before) / runs);
}

void main();
