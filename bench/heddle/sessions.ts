import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Agent, AgentOf, assistantMessage, compression, RunContext, Strategy, userMessage } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { mockModel } from 'heddle/testing';
import { kilobyte } from '../script.cjs';
import { createApp, modelAt, type Params, range } from './setup';

const textAt = (index: number) => kilobyte(index).slice(0, 200);

function converse(ctx: RunContext, messages: number): void {
  for (const index of range(messages)) ctx.history.append((index % 2 ? assistantMessage : userMessage)(textAt(index)));
}

@Agent()
class Chat {}

@Agent()
class Importer extends AgentOf<number, void> {
  @Strategy()
  fill(messages: number, ctx: RunContext) {
    converse(ctx, messages);
  }
}

/** One more turn of a long session. The session is made anew before it has grown by a tenth. */
export async function session({ size, url, folder, sqlite }: Params & { sqlite?: boolean }) {
  const store = sqlite ? sqliteStore(join(folder, 'heddle.db')) : undefined;
  const app = await createApp({ agents: [Chat, Importer] }, { model: modelAt(url), store });
  const options = { sessionId: 'long' };
  const run = async () => assert.equal(await app.agent(Chat).run('0 of 0', options), 'Done after 0.');
  let turns = 0;
  return {
    async before() {
      if (turns++ % (size / 20) !== 0) return;
      await app.deleteSession(options.sessionId);
      await app.agent(Importer).run(size, options);
      await run();
    },
    run,
    close: () => app.close(),
  };
}

export async function compress({ size }: Params) {
  @Agent()
  class Archivist extends AgentOf<number, number> {
    @Strategy()
    async archive(messages: number, ctx: RunContext) {
      converse(ctx, messages);
      await ctx.history.compress(compression.olderTurns());
      return ctx.history.messages.length;
    }
  }

  const model = mockModel(() => 'Summary: the orders are on their way.', { record: false, contextLength: 32_000 });
  const archivist = (await createApp({ agents: [Archivist] }, { model })).agent(Archivist);
  return { run: async () => assert.ok((await archivist.run(size)) < 10) };
}
