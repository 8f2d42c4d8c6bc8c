import { type Message, type ModelRequest, type ModelResponse, textOf, userMessage } from 'heddle';
import { providerServer, type ProviderServer } from '../support/provider-server';

/** One model on each protocol. */
export const PROTOCOLS = [
  ['deepseek', 'deepseek-v4-flash'],
  ['openai', 'gpt-5.5'],
  ['anthropic', 'claude-opus-5-5'],
] as const;

export const MODELS: [provider: string, id: string, options: object][] = [
  ['openai', 'gpt-6-astra', {}],
  ['openai', 'gpt-4o', {}],
  ['openai', 'gpt-5.6-sol', { api: 'chat' }],
  ['openai', 'o3', { api: 'chat' }],
  ['azureOpenAI', 'gpt-5', {}],
  ['anthropic', 'claude-opus-5-5', {}],
  ['anthropic', 'claude-sonnet-5', {}],
  ['anthropic', 'claude-haiku-4-5-20251001', {}],
  ['anthropic', 'local-model', {}],
  ['bedrock', 'anthropic.claude-sonnet-5-5', {}],
  ['bedrock', 'openai.gpt-oss-120b', {}],
  ['deepseek', 'deepseek-flash', {}],
  ['gemini', 'gemini-3.8-flash', {}],
  ['openrouter', 'anthropic/claude-opus-5.5', {}],
  ['mistral', 'mistral-large-latest', {}],
  ['dashScope', 'qwen-plus', {}],
  ['ollama', 'qwen3', {}],
  ['lmStudio', 'qwen3', {}],
  ['openaiCompatible', 'qwen3', {}],
];

export const FIND = {
  name: 'find',
  description: 'Look up an order',
  parameters: {
    type: 'object',
    properties: { id: { type: 'string' }, note: { type: 'string' } },
    required: ['id'],
    additionalProperties: false,
  },
};

export function request(more: Partial<ModelRequest> = {}): ModelRequest {
  return { messages: [userMessage('Hello')], tools: [], ...more };
}

export const said = ({ parts }: ModelResponse) => textOf({ role: 'assistant', parts });
export const callsOf = ({ parts }: Pick<ModelResponse, 'parts'>) => parts.filter((part) => part.type === 'toolCall');
export const turnOf = ({ parts }: ModelResponse): Message => ({ role: 'assistant', parts });

export function resultsFor(response: Pick<ModelResponse, 'parts'>, more = {}): Message {
  const result = ({ id, name }) => ({
    type: 'toolResult' as const,
    id,
    name,
    text: 'shipped',
    isError: false,
    ...more,
  });
  return { role: 'tool', parts: callsOf(response).map(result) };
}

/** A server for one test file. A test fails if it sent anything that the real API would refuse. */
export function useServer(): ProviderServer {
  const server = {} as ProviderServer;
  beforeAll(async () => void Object.assign(server, await providerServer()));
  beforeEach(() => server.reset());
  afterEach(() => expect(server.refusals).toEqual([]));
  afterAll(() => server.close());
  return server;
}
