import assert from 'node:assert/strict';
import { mkdtempSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, AgentOf, Edge, FINISH, Node, RunContext, userMessage } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { kilobyte } from '../script.cjs';
import { createApp, type Params } from './setup';

export async function graph({ steps }: Params) {
  @Agent({ maxIterations: steps })
  class Counter extends AgentOf<number, number> {
    @Node({ start: true })
    @Edge('step', { when: (count) => count < steps })
    @Edge(FINISH)
    step(count: number) {
      return count + 1;
    }
  }

  const counter = (await createApp({ agents: [Counter] })).agent(Counter);
  return { run: async () => assert.equal(await counter.run(0), steps) };
}

/** A node that is not idempotent is synced to disk before it starts, which is SQLite's `synchronous = FULL`. */
export async function durable({ steps, folder, sync }: Params & { sync: 'NORMAL' | 'FULL' }) {
  @Agent({ maxIterations: steps, idempotent: sync === 'NORMAL' })
  class Diarist extends AgentOf<number, number> {
    @Node({ start: true })
    @Edge('step', { when: (count) => count < steps })
    @Edge(FINISH, { map: (_, ctx) => ctx.history.messages.length })
    step(count: number, ctx: RunContext) {
      ctx.history.append(userMessage(kilobyte(count)));
      return count + 1;
    }
  }

  const path = join(folder, 'heddle.db');
  const app = await createApp({ agents: [Diarist] }, { store: sqliteStore(path) });
  return {
    run: async () => assert.equal(await app.agent(Diarist).run(0), steps),
    async close() {
      await app.close();
      assert.ok(statSync(path).size > steps * 1024);
    },
  };
}

/** The bytes in a new file after one run. */
export function diskSize(params: Params) {
  return {
    async sample() {
      const folder = mkdtempSync(join(params.folder, 'size-'));
      const cell = await durable({ ...params, folder, sync: 'NORMAL' });
      await cell.run();
      await cell.close();
      return statSync(join(folder, 'heddle.db')).size;
    },
  };
}
