import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { until } from './listen';

const args = ['-r', './scripts/register.cjs', 'test/mcp/shop-stdio.ts'];

test.each(['legacy', 'auto'])(
  'the official client in %s mode approves a call, and is told why one failed',
  async (mode) => {
    const client = new Client(
      { name: 'test', version: '1' },
      { capabilities: { elicitation: {} }, versionNegotiation: { mode } },
    );
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { approved: true } }));
    await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }));
    try {
      expect((await client.callTool({ name: 'refund', arguments: { id: '7', cents: 500 } })).content[0].text).toBe(
        'Refunded 500',
      );
      expect(await client.callTool({ name: 'fail', arguments: { openly: false } })).toMatchObject({
        isError: true,
        content: [{ text: 'db-7.internal refused' }],
      });
    } finally {
      await client.close();
    }
  },
);

test('stdout carries nothing but protocol, and the app closes when stdin ends', async () => {
  const child = spawn(process.execPath, args);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
  const send = (id, method, params) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  send(1, 'initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  });
  send(2, 'tools/call', { name: 'whoami' });
  await until(() => output.stdout.includes('ada') || child.exitCode !== null);
  child.stdin.end();
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(
    output.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ).toEqual([1, 2]);
  expect(output.stderr).toMatch(/Starting\nNoise on stdout/);
});
