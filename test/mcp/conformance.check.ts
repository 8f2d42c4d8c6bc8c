import { execFile } from 'node:child_process';
import { audio, file, image, tool } from 'heddle';
import { mcpHandler } from 'heddle/mcp';
import { z } from 'zod';
import { boot } from '../support/boot';
import { listen } from './listen';

if (parseInt(process.versions.node) < 22) throw new Error('The MCP conformance runner needs Node 22 or later.');

const png = image({ data: 'iVBORw0KGgo=', mediaType: 'image/png' });
const note = file({ data: Buffer.from('A note'), mediaType: 'text/plain' });
const simple = (name, execute, more = {}) => tool({ name, description: `For the scenario ${name}`, execute, ...more });

const tools = [
  simple('test_simple_text', () => 'This is a simple text response for testing.'),
  simple('test_image_content', () => png),
  simple('test_audio_content', () => audio({ data: 'UklGRg==', mediaType: 'audio/wav' })),
  simple('test_embedded_resource', () => note),
  simple('test_multiple_content_types', () => ['Some text', png, note]),
  simple('test_error_handling', () => Promise.reject(new Error('On purpose'))),
  simple('test_tool_with_progress', async (_, ctx) => {
    for (const progress of [0, 50, 100]) {
      ctx.emit('progress', { progress, total: 100 });
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }),
  simple(
    'test_elicitation',
    ({ message }, ctx) => ctx.ask(message, z.object({ username: z.string(), email: z.string() })),
    {
      schema: z.object({ message: z.string() }),
      idempotent: true,
    },
  ),
  simple('json_schema_2020_12_tool', () => 'Done', {
    parameters: {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      type: 'object',
      $defs: { address: { type: 'object', properties: { street: { type: 'string' }, city: { type: 'string' } } } },
      properties: { name: { type: 'string' }, address: { $ref: '#/$defs/address' } },
      additionalProperties: false,
    },
  }),
];

/** The runner's report, with its exit code in front if that is not 0. */
function conformance(...args) {
  const runner = 'node_modules/@modelcontextprotocol/conformance/dist/index.js';
  return new Promise((resolve) => {
    execFile(process.execPath, [runner, ...args], (error, stdout, stderr) =>
      resolve(`${error ? `Exit ${error.code}` : 'Ran'}\n${stdout}${stderr}`),
    );
  });
}

const PASSED = /^Ran\n[^]*Passed: ([1-9]\d*)\/\1, 0 failed/;

test.each([
  'server-initialize',
  'ping',
  'tools-list',
  'tools-call-simple-text',
  'tools-call-image',
  'tools-call-audio',
  'tools-call-embedded-resource',
  'tools-call-mixed-content',
  'tools-call-error',
  'tools-call-with-progress',
  'tools-call-elicitation',
  'json-schema-2020-12',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
])('the server passes %s', async (scenario) => {
  const url = await listen(await mcpHandler(await boot({}), { tools, authenticate: () => 'runner', onError() {} }));
  expect(await conformance('server', '--url', url, '--scenario', scenario)).toMatch(PASSED);
});

test.each(['initialize', 'tools_call', 'sse-retry'])('the client passes %s', async (scenario) => {
  const command = `${process.execPath} -r ./scripts/register.cjs test/mcp/conformance-client.ts`;
  expect(await conformance('client', '--command', command, '--scenario', scenario)).toMatch(PASSED);
});
