import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { REPORT } from './expected';
import {
  DECORATORS,
  ENTRIES,
  fixture,
  installed,
  linkPackages,
  manifest,
  printed,
  project,
  run,
  tool,
} from './projects';

const alone = mkdtempSync(join(tmpdir(), 'heddle-alone-'));

// As under pnpm, Heddle sees only what it declares. npm also hoists @opentelemetry/api, which an SDK brings.
beforeAll(() => {
  cpSync(installed('node_modules/heddle'), join(alone, 'node_modules/heddle'), { recursive: true });
  linkPackages(Object.keys(manifest.dependencies), installed(), alone);
});
afterAll(() => rmSync(alone, { recursive: true }));

const bare = (script, type = 'commonjs') => run(alone, process.execPath, [`--input-type=${type}`, '-e', script]);

const NEEDS_PEER_TO_LOAD = ['heddle/nest', 'heddle/otel'];

test('every peer is optional', () => {
  const { peerDependencies, peerDependenciesMeta } = manifest;
  expect(Object.keys(peerDependencies).filter((peer) => !peerDependenciesMeta[peer]?.optional)).toEqual([]);
});

test('the root export and heddle/testing load no SDK or heavy library', async () => {
  const script = `require('heddle'); require('heddle/testing');
    console.log(JSON.stringify(Object.keys(require.cache)));`;
  const files = printed(await bare(script));
  const packages = files.map((file) => /.*node_modules.((?:@[^\\/]+.)?[^\\/]+)/.exec(file)[1]);
  expect([...new Set(packages)].sort()).toEqual(['heddle', 'reflect-metadata']);
  expect(files.filter((file) => /dist.(integrations|cli)/.test(file))).toEqual([]);
});

test.each(ENTRIES.filter((entry) => !NEEDS_PEER_TO_LOAD.includes(entry)))(
  'ESM gets each export of %s by name, and the same value as CommonJS',
  async (entry) => {
    const script = `
      import * as named from '${entry}';
      import { createRequire } from 'node:module';
      const required = createRequire(process.cwd() + '/')('${entry}');
      const names = Object.keys(required);
      console.log(JSON.stringify([names.length > 0, names.filter((name) => named[name] !== required[name])]));`;
    expect(printed(await bare(script, 'module'))).toEqual([true, []]);
  },
);

test.each([
  ['heddle/nest', '@nestjs/common @nestjs/core', ''],
  ['heddle/otel', '@opentelemetry/api', ''],
  [
    'heddle/postgres',
    'pg pg-boss',
    "await start({}, { store: it.postgresStore({ connectionString: 'socket:' + process.cwd() }) })",
  ],
  ['heddle/mcp', '@modelcontextprotocol/client', 'await offer(new it.McpTools({ command: process.execPath }))'],
  [
    'heddle/mcp',
    '@modelcontextprotocol/server',
    'await it.mcpHandler(await start(), { agents: [Desk], authenticate })',
  ],
  ['heddle/mcp', '@modelcontextprotocol/server', 'await it.serveMcpStdio(await start(), { agents: [Desk] })'],
  ['heddle/a2a', '@a2a-js/sdk', 'await it.a2aHandler(await start(), { agent: Desk, authenticate })'],
  ['heddle/a2a', '@a2a-js/sdk', 'await offer(new it.A2aAgent({ url: await listen() }))'],
  [
    'heddle/sqlite',
    'sqlite-vec',
    `const store = it.sqliteStore('documents.db');
    const documents = it.sqliteDocuments(store, { embedder: mockEmbedder() });
    await start({ providers: [{ provide: DocumentStore, useValue: documents }] }, { store });
    await documents.search('looms')`,
  ],
])('%s says to install %s', async (entry, packages, use) => {
  const script = `
    import { once } from 'node:events';
    import { createServer } from 'node:http';
    import { Agent, DocumentStore, Heddle, Module } from 'heddle';
    import { mockEmbedder, mockModel } from 'heddle/testing';
    class Desk {}
    class AppModule {}
    const authenticate = () => 'ada';
    function start(metadata = {}, options = {}, tools = []) {
      Agent({ tools })(Desk);
      Module({ agents: [Desk], ...metadata })(AppModule);
      return Heddle.create(AppModule, { model: mockModel(), ...options });
    }
    const offer = (useValue) => start({ providers: [{ provide: 'remote', useValue }] }, {}, ['remote']);
    async function listen() {
      const server = createServer().listen(0, '127.0.0.1');
      await once(server, 'listening');
      return 'http://127.0.0.1:' + server.unref().address().port;
    }
    const it = await import('${entry}');
    ${use};`;
  const expected = { status: 1, output: expect.stringContaining(`npm install ${packages}`) };
  expect(await bare(script, 'module')).toMatchObject(expected);
});

test("jest with nothing but preset: 'ts-jest' runs the app, SQLite and both SDKs", async () => {
  const spec = `
    import { report } from './app';
    test('the app runs', async () => expect(await report()).toEqual(${JSON.stringify(REPORT)}), 60_000);`;
  const { node } = project({
    'package.json': { jest: { preset: 'ts-jest' } },
    'tsconfig.json': { compilerOptions: { ...DECORATORS, target: 'es2022', esModuleInterop: true, types: ['jest'] } },
    'app.ts': fixture('app.ts'),
    'app.spec.ts': spec,
    'real-parts.spec.ts': fixture('real-parts.spec.ts'),
  });
  const result = await node(tool('jest/bin/jest.js'), '--runInBand', '--coverage', '--cacheDirectory=.cache');
  expect(result).toMatchObject({ status: 0, output: expect.stringMatching(/Tests: +3 passed, 3 total/) });
  expect(result.output).not.toMatch(/did not exit|warn/i);
});

test('the heddle command runs from the install', async () => {
  const result = await run(installed(), 'npx', ['--no', '--', 'heddle', '--help']);
  expect(result).toMatchObject({ status: 0, output: expect.stringContaining('init') });
});
