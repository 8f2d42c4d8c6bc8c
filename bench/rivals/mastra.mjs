import assert from 'node:assert/strict';
import { Agent } from '@mastra/core/agent';
import { createTool } from '@mastra/core/tools';
import { createStep, createWorkflow } from '@mastra/core/workflows';
import { z } from 'zod';
import { INSTRUCTIONS, lookUp, loopCell, streamCell, TOOL_DESCRIPTION, TOOL_NAMES } from '../script.cjs';
import { modelAt } from './ai-sdk-model.mjs';
import { lookupSchema } from './lookup-schema.mjs';

export function toolLoop({ steps, url }) {
  const define = (id) => createTool({ id, description: TOOL_DESCRIPTION, inputSchema: lookupSchema, execute: lookUp });
  const tools = Object.fromEntries(TOOL_NAMES.map((name) => [name, define(name)]));
  const agent = new Agent({ id: 'clerk', name: 'clerk', instructions: INSTRUCTIONS, model: modelAt(url), tools });
  return loopCell(async (input) => (await agent.generate(input, { maxSteps: steps + 1 })).text, steps);
}

export function stream({ size, url }) {
  const agent = new Agent({ id: 'writer', name: 'writer', instructions: INSTRUCTIONS, model: modelAt(url) });
  return streamCell(async (input, onText) => {
    for await (const text of (await agent.stream(input)).textStream) onText(text);
  }, size);
}

export function graph({ steps }) {
  const schemas = { inputSchema: z.number(), outputSchema: z.number() };
  const step = createStep({ id: 'step', ...schemas, execute: async ({ inputData }) => inputData + 1 });
  // Heddle checks what passes between nodes at compile time, so Mastra is spared its check at run time.
  const options = { validateInputs: false, shouldPersistSnapshot: () => false };
  const workflow = createWorkflow({ id: 'count', ...schemas, options })
    .dowhile(step, async ({ inputData }) => inputData < steps)
    .commit();
  return {
    async run() {
      const run = await workflow.createRun();
      assert.equal((await run.start({ inputData: 0 })).result, steps);
    },
  };
}
