import assert from 'node:assert/strict';
import { join } from 'node:path';
import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { Annotation, DeltaValue, END, START, StateGraph, StateSchema } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { ChatOpenAI } from '@langchain/openai';
import { AIMessage, createAgent, tool } from 'langchain';
import { z } from 'zod';
import * as script from '../script.cjs';
import { lookupSchema } from './lookup-schema.mjs';

class InProcess extends BaseChatModel {
  _llmType() {
    return 'bench';
  }

  bindTools() {
    return this;
  }

  async _generate(messages) {
    const { text = '', call } = script.reply(messages.at(-1).content);
    const calls = call ? [{ type: 'tool_call', id: call.id, name: call.name, args: JSON.parse(call.json) }] : [];
    const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
    const message = new AIMessage({ content: text, tool_calls: calls, usage_metadata: usage });
    return { generations: [{ text, message }] };
  }
}

function modelAt(url) {
  return url ? new ChatOpenAI({ model: 'bench', apiKey: 'bench', configuration: { baseURL: url } }) : new InProcess({});
}

const asking = (content) => ({ messages: [{ role: 'user', content }] });

export function toolLoop({ steps, url }) {
  const define = (name) => tool(script.lookUp, { name, description: script.TOOL_DESCRIPTION, schema: lookupSchema });
  const tools = script.TOOL_NAMES.map(define);
  const agent = createAgent({ model: modelAt(url), systemPrompt: script.INSTRUCTIONS, tools });
  return script.loopCell(async (input) => {
    const { messages } = await agent.invoke(asking(input), { recursionLimit: 2 * steps + 5 });
    return messages.at(-1).content;
  }, steps);
}

export function stream({ size, url }) {
  const agent = createAgent({ model: modelAt(url), tools: [] });
  return script.streamCell(async (input, onText) => {
    for await (const [chunk] of await agent.stream(asking(input), { streamMode: 'messages' })) onText(chunk.content);
  }, size);
}

function counting(state, node, steps) {
  return new StateGraph(state)
    .addNode('step', node)
    .addEdge(START, 'step')
    .addConditionalEdges('step', ({ count }) => (count < steps ? 'step' : END));
}

export function graph({ steps }) {
  const compiled = counting(
    Annotation.Root({ count: Annotation() }),
    ({ count }) => ({ count: count + 1 }),
    steps,
  ).compile();
  return {
    run: async () => assert.equal((await compiled.invoke({ count: 0 }, { recursionLimit: steps + 1 })).count, steps),
  };
}

export function durable({ steps, sync, folder }) {
  // Only the deltas are written, with no periodic snapshot of the whole list.
  const notes = new DeltaValue(
    z.array(z.string()).default(() => []),
    {
      inputSchema: z.string(),
      reducer: (current, writes) => current.concat(writes),
      snapshotFrequency: 10 * steps,
    },
  );
  const checkpointer = SqliteSaver.fromConnString(join(folder, 'langgraph.db'));
  checkpointer.db.pragma('journal_mode = WAL');
  checkpointer.db.pragma(`synchronous = ${sync}`);
  const node = ({ count }) => ({ count: count + 1, notes: script.kilobyte(count) });
  const compiled = counting(new StateSchema({ count: z.number(), notes }), node, steps).compile({ checkpointer });
  const durability = sync === 'FULL' ? 'sync' : 'async';
  let threads = 0;
  return {
    async run() {
      const config = { recursionLimit: steps + 1, durability, configurable: { thread_id: String(threads++) } };
      const state = await compiled.invoke({ count: 0 }, config);
      assert.equal(state.notes.length, steps);
    },
    async close() {
      const { values } = await compiled.getState({ configurable: { thread_id: '0' } });
      assert.equal(values.notes.at(-1), script.kilobyte(steps - 1));
    },
  };
}
