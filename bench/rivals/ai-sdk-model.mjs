import { createOpenAI } from '@ai-sdk/openai';
import { reply } from '../script.cjs';

const usage = { inputTokens: { total: 10 }, outputTokens: { total: 5 } };

const inProcess = {
  specificationVersion: 'v4',
  provider: 'bench',
  modelId: 'bench',
  supportedUrls: {},
  async doGenerate({ prompt }) {
    const [part] = prompt.at(-1).content;
    const { text, call } = reply(part.text ?? String(part.output.value));
    const content = call
      ? { type: 'tool-call', toolCallId: call.id, toolName: call.name, input: call.json }
      : { type: 'text', text };
    return { content: [content], finishReason: { unified: call ? 'tool-calls' : 'stop' }, usage, warnings: [] };
  },
};

/** The model for the AI SDK and for Mastra, which takes the same interface. */
export function modelAt(url) {
  return url ? createOpenAI({ baseURL: url, apiKey: 'bench' }).chat('bench') : inProcess;
}
