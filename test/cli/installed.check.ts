// Builds and packs a copy of the checkout, and uses it as a new user would. It needs the npm registry.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { project, root, startInspector } from './heddle';

jest.setTimeout(600_000);

const COMPILERS = ['5.9', '6.0', '7'];
const scratch = project().cwd;
const tools = project().cwd;
const built = join(scratch, 'heddle');
const started = join(scratch, 'my-agent');
// The command of one copy, used on projects that have installed another.
const command = [join(built, 'dist/cli/bin.js')];

const execute = promisify(execFile);

async function npm(cwd, ...args) {
  const { stdout } = await execute('npm', args, { cwd }).catch((error) => {
    throw new Error(`npm ${args.join(' ')} failed:\n${error.stdout}${error.stderr}`);
  });
  return stdout;
}

const install = (cwd, ...args) => npm(cwd, 'install', '--prefer-offline', '--no-audit', '--no-fund', ...args);

async function startProject() {
  const sources = ['src', 'inspector', 'scripts', 'docs', 'package.json', 'tsconfig.json'];
  for (const name of sources) cpSync(join(root, name), join(built, name), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(built, 'node_modules'));
  // Checking types is most of the build's time, and changes nothing that it writes.
  const settings = JSON.parse(readFileSync(join(root, 'tsconfig.build.json'), 'utf8'));
  settings.compilerOptions.noCheck = true;
  writeFileSync(join(built, 'tsconfig.build.json'), JSON.stringify(settings));
  await npm(built, 'run', 'build');
  await execute(process.execPath, [...command, 'init', started]);
  await install(started);
}

beforeAll(() => {
  const compilers = COMPILERS.map((version) => `ts${version}@npm:typescript@${version}`);
  return Promise.all([install(tools, '--prefix', '.', ...compilers), startProject()]);
});

/** A project with the packed Heddle and one version of TypeScript. */
function installed(version, files) {
  const place = project(files, command);
  mkdirSync(join(place.cwd, 'node_modules'));
  symlinkSync(join(started, 'node_modules/heddle'), join(place.cwd, 'node_modules/heddle'));
  symlinkSync(join(tools, `node_modules/ts${version}`), join(place.cwd, 'node_modules/typescript'));
  return place;
}

test.concurrent('the project from heddle init passes its test and its check', async () => {
  expect(await npm(started, 'test')).toMatch(/pass 1\b[^]*fail 0/);
  expect(await npm(started, 'run', 'check')).toContain('no problems in AppModule: 1 agent, 2 tools');
});

test.concurrent('an installed copy can start another project', async () => {
  expect(await npm(started, 'exec', '--no', '--', 'heddle', 'init', '../second')).toContain('vendor/heddle-');
});

test.concurrent('the package holds the inspector, and the licences of what is bundled in it', async () => {
  const place = installed('6.0', { 'app.cjs': "class M {} require('heddle').Module({})(M); module.exports = M;" });
  const inspector = await startInspector(place);
  const script = await fetch(new URL('/main.js', inspector.url)).then((response) => response.text());
  await inspector.stop();
  expect(script).toContain('Fork from here');
  const licences = readFileSync(join(started, 'node_modules/heddle/dist/inspector/LICENSES.txt'), 'utf8');
  for (const name of ['preact', 'eventsource-parser', '@dagrejs/dagre', '@dagrejs/graphlib']) {
    expect(licences).toMatch(new RegExp(`^${name}\\s+(.*License.*\\s+)?Copyright`, 'm'));
  }
});

const sources = (extension, prelude = '') => ({
  'src/kinds/index.ts':
    "export enum Size { Small = 'small' }\nexport type Count = number;\nexport interface Row { size: string }",
  'src/stock.ts': `
    import { Injectable, Tool } from 'heddle';
    import { Count, Row, Size } from '@/kinds${extension && '/index.js'}';
    @Injectable() export class Shelf { readonly where = 'aisle 3'; }
    @Injectable() export class Stock {
      constructor(private readonly shelf: Shelf) {}
      @Tool() reserve(size: Size, count: Count): Row { return { size: count + ' ' + size + ' in ' + this.shelf.where }; }
    }`,
  'src/app.ts': `
    import { Agent, Module } from 'heddle';
    import { mockModel } from 'heddle/testing';
    import { Shelf, Stock } from './stock${extension}';
    ${prelude}
    @Agent({ tools: [Stock] }) class Clerk {}
    @Module({ providers: [Shelf, Stock], agents: [Clerk] }) export default class Shop {}
    const call = { toolCalls: [{ name: 'reserve', args: { size: 'small', count: 2 } }] };
    export const options = { model: mockModel(({ lastText }) => (lastText === 'go' ? call : lastText)) };`,
});
const settings = (options) => ({
  'base.json': JSON.stringify({ compilerOptions: { strict: true, paths: { '@/*': ['./src/*'] } } }),
  'tsconfig.json': `// A comment\n${JSON.stringify({ extends: './base.json', compilerOptions: options, include: ['src'] })}`,
});
const ESM = { 'package.json': '{ "type": "module" }' };
const LAYOUTS = {
  'CommonJS, as Nest sets it up': {
    ...sources(''),
    ...settings({
      module: 'commonjs',
      target: 'es2021',
      declaration: true,
      sourceMap: true,
      incremental: true,
      outDir: 'dist',
    }),
  },
  'ES modules with .js imports and top-level await': {
    ...ESM,
    ...sources('.js', 'await Promise.resolve(import.meta.url);'),
    ...settings({ module: 'nodenext', composite: true }),
  },
  'CommonJS with an import()': {
    ...sources(''),
    ...settings({ module: 'nodenext' }),
    'src/model.ts': "export * from '@/script';",
    'src/script.ts': `
      import { mockModel } from 'heddle/testing';
      const call = { toolCalls: [{ name: 'reserve', args: { size: 'small', count: 2 } }] };
      export const model = mockModel(({ lastText }) => (lastText === 'go' ? call : lastText));`,
    'src/app.ts': sources('')['src/app.ts'].replace(
      /export const options = .*/,
      "export const options = import('./model.js').then(({ model }) => ({ model }));",
    ),
  },
  'settings for a bundler': {
    ...ESM,
    ...sources(''),
    ...settings({ module: 'preserve', moduleResolution: 'bundler', noEmit: true, allowImportingTsExtensions: true }),
  },
};

describe.each(COMPILERS)('TypeScript %s', (version) => {
  test.concurrent.each(Object.keys(LAYOUTS))(
    'runs an app in %s, with imported types in its metadata',
    async (layout) => {
      const { code, stdout, stderr } = await installed(version, LAYOUTS[layout]).heddle(['run', 'src/app.ts', 'go']);
      expect(stderr).toMatch(/^ {2}→ reserve/);
      expect({ code, stdout }).toEqual({ code: 0, stdout: '{"size":"2 small in aisle 3"}\n' });
    },
  );

  test.concurrent('names the place of a syntax error, and of a throw', async () => {
    const place = installed(version, {
      'typo.ts': '\nconst x = ;',
      'throws.ts': 'type A = 1;\n\nthrow new Error("no");',
    });
    expect(await place.heddle(['check', 'typo.ts'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('typo.ts(2,11)'),
    });
    const { stderr } = await place.heddle(['check', 'throws.ts']);
    expect(stderr).toContain(`${join(place.cwd, 'throws.ts')}:3`);
  });
});

test.concurrent('imports from a baseUrl work, in the versions that have one', async () => {
  const place = installed('5.9', { ...sources(''), ...settings({ module: 'commonjs', baseUrl: '.' }) });
  place.write({ 'src/root.ts': "export { default } from 'src/app';" });
  expect((await place.heddle(['check', 'src/root.ts'])).stdout).toContain('no problems in Shop');
});

test.concurrent('an app may be an ES module in JavaScript', async () => {
  const app = "import { Module } from 'heddle'; await 0; export class Only {} Module({})(Only);";
  expect((await installed('6.0', { 'app.mjs': app }).heddle(['check', 'app.mjs'])).stdout).toContain(
    'no problems in Only',
  );
});
