import { Agent, anthropic, type Model, openai } from 'heddle';
import { streamCell } from '../script.cjs';
import { createApp, modelAt, type Params } from './setup';

@Agent()
class Writer {}

async function streamFrom(model: Model, deltas: number) {
  const writer = (await createApp({ agents: [Writer] }, { model })).agent(Writer);
  return streamCell(async (input, onText) => {
    for await (const event of writer.stream(input)) if (event.type === 'textDelta') onText(event.text);
  }, deltas);
}

export function stream({ size, url }: Params) {
  return streamFrom(modelAt(url), size);
}

export function anthropicStream({ size, url }: Params) {
  return streamFrom(anthropic('bench', { baseUrl: new URL(url!).origin, apiKey: 'bench' }), size);
}

export function responsesStream({ size, url }: Params) {
  return streamFrom(openai('bench', { baseUrl: url, apiKey: 'bench' }), size);
}
