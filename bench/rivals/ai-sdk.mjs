import { generateText, isStepCount, streamText, tool, zodSchema } from 'ai';
import { INSTRUCTIONS, lookUp, loopCell, streamCell, TOOL_DESCRIPTION, TOOL_NAMES } from '../script.cjs';
import { modelAt } from './ai-sdk-model.mjs';
import { lookupSchema } from './lookup-schema.mjs';

export function toolLoop({ steps, url }) {
  // Wrapped once, a schema keeps its JSON Schema. A bare zod schema is converted again at every step.
  const define = () => tool({ description: TOOL_DESCRIPTION, inputSchema: zodSchema(lookupSchema), execute: lookUp });
  const tools = Object.fromEntries(TOOL_NAMES.map((name) => [name, define()]));
  const settings = { model: modelAt(url), instructions: INSTRUCTIONS, tools, stopWhen: isStepCount(steps + 1) };
  return loopCell(async (prompt) => (await generateText({ ...settings, prompt })).text, steps);
}

export function stream({ size, url }) {
  const model = modelAt(url);
  return streamCell(async (prompt, onText) => {
    for await (const text of streamText({ model, prompt }).textStream) onText(text);
  }, size);
}
