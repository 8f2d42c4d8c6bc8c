import { createOpenAI } from '@ai-sdk/openai';
import { generateText, tool } from 'ai';
import { z } from 'zod';

const model = createOpenAI({ baseURL: process.argv[2], apiKey: 'bench' }).chat('bench');
const find = tool({ description: 'Find an order', inputSchema: z.object({ id: z.string() }), execute: ({ id }) => id });
const { text } = await generateText({ model, instructions: 'You help.', tools: { find }, prompt: '0 of 0' });
process.stdout.write(text, () => process.exit());
