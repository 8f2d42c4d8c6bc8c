import { ChatOpenAI } from '@langchain/openai';
import { createAgent, tool } from 'langchain';
import { z } from 'zod';

const model = new ChatOpenAI({ model: 'bench', apiKey: 'bench', configuration: { baseURL: process.argv[2] } });
const find = tool(({ id }) => id, { name: 'find', description: 'Find an order', schema: z.object({ id: z.string() }) });
const agent = createAgent({ model, systemPrompt: 'You help.', tools: [find] });
const { messages } = await agent.invoke({ messages: [{ role: 'user', content: '0 of 0' }] });
process.stdout.write(messages.at(-1).content, () => process.exit());
