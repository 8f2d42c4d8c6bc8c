import { Agent, OpenAIChatCompletionsModel, run, tool } from '@openai/agents';
import OpenAI from 'openai';
import { z } from 'zod';

const model = new OpenAIChatCompletionsModel(new OpenAI({ baseURL: process.argv[2], apiKey: 'bench' }), 'bench');
const parameters = z.object({ id: z.string() });
const find = tool({ name: 'find', description: 'Find an order', parameters, execute: ({ id }) => id });
const result = await run(new Agent({ name: 'support', instructions: 'You help.', model, tools: [find] }), '0 of 0');
process.stdout.write(result.finalOutput, () => process.exit());
