import assert from 'node:assert/strict';
import { Agent, type Model, type ModuleMetadata } from 'heddle';
import { McpTools } from 'heddle/mcp';
import { createApp, type Params, range } from './setup';
import { lookupTools } from './tool-loop';

/** A model that makes all its calls in one reply, and then counts the results that are right. */
function calling(count: number): Model {
  const parts = range(count).map((index) => {
    const args = { orderId: 'order', step: index + 1, steps: count };
    return { type: 'toolCall' as const, id: `call_${index}`, name: 'lookup_0', args };
  });
  return {
    provider: 'bench',
    id: 'bench',
    async generate({ messages }) {
      const last = messages.at(-1)!;
      if (last.role === 'user') return { parts };
      const right = last.parts.filter((part, index) => part.type === 'toolResult' && parseInt(part.text) === index + 1);
      return { parts: [{ type: 'text', text: String(right.length) }] };
    },
  };
}

async function callAll(metadata: ModuleMetadata, count: number) {
  const app = await createApp(metadata, { model: calling(count) });
  return {
    run: async () => assert.equal(await app.agent('Caller').run('Go'), String(count)),
    close: () => app.close(),
  };
}

export function parallelTools({ size }: Params) {
  @Agent({ tools: lookupTools, parallelTools: true })
  class Caller {}

  return callAll({ providers: lookupTools, agents: [Caller] }, size);
}

export function mcpCalls({ size }: Params) {
  const remote = new McpTools({ command: process.execPath, args: [require.resolve('./mcp-server')] });

  @Agent({ tools: [McpTools] })
  class Caller {}

  return callAll({ providers: [{ provide: McpTools, useValue: remote }], agents: [Caller] }, size);
}
