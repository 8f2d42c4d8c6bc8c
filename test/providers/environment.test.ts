import * as heddle from 'heddle';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { resolveModel } from '../../src/providers/resolve-model';
import { MODELS, request, useServer } from './fixtures';

const server = useServer();
const original = process.env;
const AMBIENT = {
  OPENAI_API_KEY: 'ambient-openai',
  OPENAI_ADMIN_KEY: 'ambient-admin',
  OPENAI_ORG_ID: 'ambient-org',
  OPENAI_PROJECT_ID: 'ambient-project',
  OPENAI_CUSTOM_HEADERS: 'X-Team: ambient-team\nAuthorization: Bearer ambient-header',
  ANTHROPIC_API_KEY: 'ambient-anthropic',
  ANTHROPIC_AUTH_TOKEN: 'ambient-token',
  ANTHROPIC_CUSTOM_HEADERS: 'X-Team: ambient-team',
};
beforeEach(() => void (process.env = {}));
afterEach(() => void (process.env = original));

test.each(MODELS)('%s/%s %j sends another URL nothing from the environment', async (provider, id, options) => {
  process.env = { ...AMBIENT };
  await server.model(provider, id, options).generate(request());
  expect(server.requests[0].headers.authorization).toBe('Bearer test-key-0123456789');
  await server
    .model(provider, id, { ...options, apiKey: undefined })
    .generate(request())
    .catch((error) => {
      expect(error).toMatchObject({ reason: 'auth', message: expect.stringContaining('has no API key') });
    });
  expect(JSON.stringify(server.requests)).not.toContain('ambient');
  expect(process.env).toEqual(AMBIENT);
});

test("a provider's own variables are used at its own URL, even if set after the model was made", async () => {
  const models = [heddle.openai('gpt-5.5'), heddle.anthropic('claude-sonnet-5')];
  process.env = {
    ...AMBIENT,
    OPENAI_CUSTOM_HEADERS: '',
    OPENAI_BASE_URL: server.url('openai'),
    ANTHROPIC_BASE_URL: `${server.url('anthropic')}/v1`,
  };
  for (const model of models) await model.generate(request());
  expect(server.requests.map(({ headers }) => headers)).toMatchObject([
    { authorization: 'Bearer ambient-openai', 'openai-organization': 'ambient-org' },
    { authorization: 'Bearer ambient-anthropic', 'x-team': 'ambient-team' },
  ]);
});

test.each([
  ['openai/gpt-5.5', 'OPENAI_API_KEY', 'https://api.openai.com/v1/responses'],
  ['anthropic/claude-sonnet-5', 'ANTHROPIC_API_KEY', 'https://api.anthropic.com/v1/messages'],
  ['deepseek/deepseek-flash', 'DEEPSEEK_API_KEY', 'https://api.deepseek.com/chat/completions'],
  [
    'gemini/gemini-3.8-flash',
    'GEMINI_API_KEY',
    'https://generativelanguage.googleapis.com/v1beta/openai/chat/completions',
  ],
  ['openrouter/z-ai/glm-4.6', 'OPENROUTER_API_KEY', 'https://openrouter.ai/api/v1/chat/completions'],
  ['azureOpenAI/mine', 'AZURE_OPENAI_API_KEY', 'https://example.openai.azure.com/openai/v1/responses'],
  [
    'bedrock/anthropic.claude-sonnet-5',
    'AWS_BEARER_TOKEN_BEDROCK',
    'https://bedrock-mantle.eu-west-1.api.aws/anthropic/v1/messages',
  ],
  [
    'bedrock/openai.gpt-5.5',
    'AWS_BEARER_TOKEN_BEDROCK',
    'https://bedrock-mantle.eu-west-1.api.aws/openai/v1/responses',
  ],
  ['mistral/mistral-large-latest', 'MISTRAL_API_KEY', 'https://api.mistral.ai/v1/chat/completions'],
  [
    'dashscope/qwen-plus',
    'DASHSCOPE_API_KEY',
    'https://dashscope-intl.aliyuncs.com/compatible-mode/v1/chat/completions',
  ],
  ['ollama/gpt-oss:20b', undefined, 'http://127.0.0.1:11434/v1/chat/completions'],
  ['lmstudio/qwen3', undefined, 'http://127.0.0.1:1234/v1/chat/completions'],
])('%s needs %s and posts to %s', async (name, variable, url) => {
  process.env = { AWS_REGION: 'eu-west-1', AZURE_OPENAI_ENDPOINT: 'https://example.openai.azure.com/' };
  const named = resolveModel(name);
  expect(named.check().map(({ fix }) => fix)).toEqual(variable ? [`Set ${variable}, or pass { apiKey }.`] : []);

  if (variable) process.env[variable] = 'own-key';
  const fetch = jest.fn(async () => new Response('{}', { status: 404 }));
  await expect(heddle[named.provider](named.id, { fetch }).generate(request())).rejects.toMatchObject({ status: 404 });
  const [[sentTo, { headers }]] = fetch.mock.calls;
  expect([sentTo, headers.get('authorization')]).toEqual([url, variable ? 'Bearer own-key' : null]);
});

test('bad options are reported by check(), without the secrets in them', () => {
  const model = heddle.deepseek('x', {
    baseUrl: 'http://me:secret@host',
    apiKey: 'secret\nkey',
    headers: { a: 'secret\r\n' },
    timeoutMs: 0,
  });
  expect(model.check()).toHaveLength(4);
  expect(JSON.stringify(model.check())).not.toContain('secret');
});

test.each(['gpt-5', 'acme/gpt-5', 'openai/', 'constructor/x'])(
  'the name %s is refused with a list of providers',
  (name) => {
    expect(() => resolveModel(name)).toThrow(/one of: openai, anthropic, deepseek/);
  },
);

test('in a plain process, SDKs load on first use, and proxies and HTTP mocks see the requests', async () => {
  const args = ['-r', './scripts/register.cjs', 'test/providers/plain-process.ts', server.url('ollama')];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: original });
  expect(JSON.parse(stdout)).toEqual({
    loadedAtStart: [],
    direct: 'OK',
    loadedAfterUse: ['openai'],
    proxied: ['OK', 1],
    mockAgent: 'MockAgent',
    replacedFetch: 'replaced',
    nock: 'nock',
  });
});
