import OpenAI from 'openai';

const client = new OpenAI({ baseURL: process.argv[2], apiKey: 'bench' });
const messages = [{ role: 'user', content: '0 of 0' }];
const { choices } = await client.chat.completions.create({ model: 'bench', messages });
process.stdout.write(choices[0].message.content, () => process.exit());
