import { createOpenAI } from '@ai-sdk/openai';
import { Agent } from '@mastra/core/agent';
import { createTool } from '@mastra/core/tools';
import { z } from 'zod';

const model = createOpenAI({ baseURL: process.argv[2], apiKey: 'bench' }).chat('bench');
const inputSchema = z.object({ id: z.string() });
const find = createTool({ id: 'find', description: 'Find an order', inputSchema, execute: ({ id }) => id });
const agent = new Agent({ id: 'support', name: 'support', instructions: 'You help.', model, tools: { find } });
const { text } = await agent.generate('0 of 0');
process.stdout.write(text, () => process.exit());
