import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Agent, AgentOf, type Run, RunContext, Strategy } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { createApp, type HeapUsed, type Params, range } from './setup';
import { lookupTools } from './tool-loop';

@Agent({ tools: lookupTools, maxIterations: 100_000 })
class Careful extends AgentOf<number, string> {
  @Strategy({ idempotent: true })
  async work(steps: number, ctx: RunContext) {
    let reply = await ctx.requestLLM(`0 of ${steps}`);
    while (reply.toolCalls.length > 0) reply = await ctx.sendToolResults(await ctx.executeTools(reply.toolCalls));
    return `${reply.text} ${await ctx.ask('Shall I go on?')}`;
  }
}

function onSqlite(folder: string) {
  return createApp({ providers: lookupTools, agents: [Careful] }, { store: sqliteStore(join(folder, 'heddle.db')) });
}

async function questionOf(run: Run<string>): Promise<string> {
  const outcome = await run.outcome();
  assert.ok(outcome.status === 'waiting');
  return outcome.pending[0].id;
}

/** From the answer to the end of a run that paused after `size` tool calls, all of which are replayed. */
export async function resume({ size, folder }: Params) {
  const app = await onSqlite(folder);
  let run: Run<string>;
  let question: string;
  return {
    async before() {
      run = await app.agent(Careful).start(size);
      question = await questionOf(run);
    },
    async run() {
      await run.answer(question, 'Yes.');
      assert.deepEqual(await run.outcome(), { status: 'finished', output: `Done after ${size}. Yes.` });
    },
    close: () => app.close(),
  };
}

/** The heap that `size` more waiting runs add. */
export async function waitingHeap({ size, folder }: Params) {
  const app = await onSqlite(folder);
  const pauseRuns = async () => {
    for (let count = 0; count < size; count++) await questionOf(await app.agent(Careful).start(1));
  };
  await pauseRuns();
  return { sample: (heapUsed: HeapUsed) => growthOf(heapUsed, pauseRuns), close: () => app.close() };
}

/** The heap that `size` more finished runs add, once the memory store is full. */
export async function memoryStoreHeap({ size }: Params) {
  @Agent({ tools: lookupTools })
  class Clerk {}

  const clerk = (await createApp({ providers: lookupTools, agents: [Clerk] })).agent(Clerk);
  const finishRuns = async (runs: number) => {
    for (let count = 0; count < runs; count++) assert.equal(await clerk.run('0 of 1'), 'Done after 1.');
  };
  await finishRuns(size / 10);
  return { sample: (heapUsed: HeapUsed) => growthOf(heapUsed, () => finishRuns(size)) };
}

async function growthOf(heapUsed: HeapUsed, work: () => Promise<void>): Promise<number> {
  const before = await heapUsed();
  await work();
  return (await heapUsed()) - before;
}

export async function fanOut({ size }: Params) {
  @Agent({ maxIterations: size })
  class Surveyor extends AgentOf<number, number> {
    @Strategy()
    async survey(branches: number, ctx: RunContext) {
      const ask = async (branch: RunContext) => (await branch.requestLLM('0 of 0')).text;
      const answers = await ctx.parallel(range(branches).map(() => ask));
      return answers.filter((answer) => answer === 'Done after 0.').length;
    }
  }

  const surveyor = (await createApp({ agents: [Surveyor] })).agent(Surveyor);
  return { run: async () => assert.equal(await surveyor.run(size), size) };
}
