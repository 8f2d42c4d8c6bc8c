// A loop written by hand on the openai SDK with its default settings.
import OpenAI from 'openai';
import { z } from 'zod';
import { INSTRUCTIONS, lookUp, loopCell, streamCell, TOOL_DESCRIPTION, TOOL_NAMES } from '../script.cjs';
import { lookupSchema } from './lookup-schema.mjs';

const completionsAt = (url) => new OpenAI({ baseURL: url, apiKey: 'bench' }).chat.completions;

export function toolLoop({ steps, url }) {
  const completions = completionsAt(url);
  const declared = { description: TOOL_DESCRIPTION, parameters: z.toJSONSchema(lookupSchema) };
  const tools = TOOL_NAMES.map((name) => ({ type: 'function', function: { name, ...declared } }));
  return loopCell(async (input) => {
    const messages = [
      { role: 'system', content: INSTRUCTIONS },
      { role: 'user', content: input },
    ];
    for (;;) {
      const [{ message }] = (await completions.create({ model: 'bench', messages, tools })).choices;
      if (!message.tool_calls) return message.content;
      const [call] = message.tool_calls;
      const content = await lookUp(lookupSchema.parse(JSON.parse(call.function.arguments)));
      messages.push(message, { role: 'tool', tool_call_id: call.id, content });
    }
  }, steps);
}

export function stream({ size, url }) {
  const completions = completionsAt(url);
  return streamCell(async (content, onText) => {
    const chunks = await completions.create({ model: 'bench', messages: [{ role: 'user', content }], stream: true });
    for await (const { choices } of chunks) onText(choices[0]?.delta.content);
  }, size);
}
