import { Agent, OpenAIChatCompletionsModel, Runner, setTracingDisabled, tool, Usage } from '@openai/agents';
import OpenAI from 'openai';
import { INSTRUCTIONS, lookUp, loopCell, reply, streamCell, TOOL_DESCRIPTION, TOOL_NAMES } from '../script.cjs';
import { lookupSchema } from './lookup-schema.mjs';

setTracingDisabled(true);
const runner = new Runner({ tracingDisabled: true });

const inProcess = {
  async getResponse({ input }) {
    const last = input.at(-1);
    const { text, call } = reply(typeof input === 'string' ? input : (last.output?.text ?? last.content));
    const item = call
      ? { type: 'function_call', callId: call.id, name: call.name, arguments: call.json, status: 'completed' }
      : { type: 'message', role: 'assistant', status: 'completed', content: [{ type: 'output_text', text }] };
    return { output: [item], usage: new Usage({ requests: 1, inputTokens: 10, outputTokens: 5, totalTokens: 15 }) };
  },
};

function modelAt(url) {
  return url ? new OpenAIChatCompletionsModel(new OpenAI({ baseURL: url, apiKey: 'bench' }), 'bench') : inProcess;
}

export function toolLoop({ steps, url }) {
  const define = (name) => tool({ name, description: TOOL_DESCRIPTION, parameters: lookupSchema, execute: lookUp });
  const tools = TOOL_NAMES.map(define);
  const agent = new Agent({ name: 'clerk', instructions: INSTRUCTIONS, model: modelAt(url), tools });
  return loopCell(async (input) => (await runner.run(agent, input, { maxTurns: steps + 1 })).finalOutput, steps);
}

export function stream({ size, url }) {
  const agent = new Agent({ name: 'writer', model: modelAt(url) });
  return streamCell(async (input, onText) => {
    const result = await runner.run(agent, input, { stream: true });
    for await (const { data } of result) if (data?.type === 'output_text_delta') onText(data.delta);
    await result.completed;
  }, size);
}
