import { cpSync } from 'node:fs';
import { join } from 'node:path';
import * as heddle from 'heddle';
import * as testing from 'heddle/testing';
import {
  CHECKOUT,
  DECORATORS,
  ENTRIES,
  fixture,
  installed,
  linkPackages,
  manifest,
  project,
  tool,
  VERSIONS,
} from './projects';

const WITHOUT_PEERS = ['heddle', 'heddle/testing', 'heddle/sqlite', 'heddle/http'];

const importing = (entries) => entries.map((entry, index) => `export * as entry${index} from '${entry}';\n`).join('');

function check(version, entries, options, extensions) {
  const source = fixture('app.ts') + importing(entries);
  const base = { ...DECORATORS, strict: true, noEmit: true, target: 'es2022', lib: ['es2022'], types: [] };
  const made = project({
    ...Object.fromEntries(extensions.map((extension) => [`app.${extension}`, source])),
    'tsconfig.json': { compilerOptions: { ...base, skipLibCheck: false, ...options } },
  });
  if (entries === ENTRIES) addPeers(made.folder);
  return made.tsc(version);
}

/** Gives a project a copy of Heddle that sees the checkout's installs of its peers. */
function addPeers(folder) {
  cpSync(installed('node_modules/heddle'), join(folder, 'node_modules/heddle'), { recursive: true });
  linkPackages([...Object.keys(manifest.peerDependencies), '@types/pg'], CHECKOUT, folder);
}

/** An exported call of each function, with its type left to inference. */
function callsOf(path, functions) {
  return Object.keys(functions)
    .filter((name) => /^[a-z]/.test(name) && typeof functions[name] === 'function')
    .map((name) => `${path}.${name}`)
    .map((call) => `export const ${call.replaceAll('.', '_')} = ${call}(...(null! as Parameters<typeof ${call}>));`);
}

const NODE16 = ['node16', { module: 'node16' }, ['cts', 'mts']];
const BUNDLER = ['bundler', { module: 'esnext', moduleResolution: 'bundler' }, ['ts']];
// The MCP SDK's types need esModuleInterop, which the other two imply.
const NODE10 = ['node10', { module: 'commonjs', moduleResolution: 'node10', esModuleInterop: true }, ['ts']];
const SETUPS = [
  ...VERSIONS.flatMap((version) => [
    [version, ...NODE16],
    [version, ...BUNDLER],
  ]),
  ['5.9', ...NODE10],
];
const CLEAN = { status: 0, output: '' };

test.each(SETUPS)('every subpath checks on TypeScript %s under %s', async (version, _name, options, extensions) => {
  expect(await check(version, ENTRIES, options, extensions)).toMatchObject(CLEAN);
});

test.each(VERSIONS)('every subpath checks on TypeScript %s with skipLibCheck', async (version) => {
  expect(await check(version, ENTRIES, { module: 'nodenext', skipLibCheck: true }, ['mts'])).toMatchObject(CLEAN);
});

test('the types of the subpaths that need no peer check without any', async () => {
  expect(await check('5.9', WITHOUT_PEERS, { module: 'commonjs' }, ['ts'])).toMatchObject(CLEAN);
});

// Nest's tsconfig has `declaration`, under which every inferred type of an export must have a name.
test.each(VERSIONS)('TypeScript %s can declare what every function and node returns', async (version) => {
  const source = [callsOf('heddle', heddle), callsOf('testing', testing), callsOf('heddle.nodes', heddle.nodes)].flat();
  const { tsc } = project({
    'all.ts': `
      import * as heddle from 'heddle';
      import * as testing from 'heddle/testing';
      export const outcome = (run: heddle.Run<string>) => run.outcome();
      ${source.join('\n')}`,
    'tsconfig.json': { compilerOptions: { strict: true, module: 'node16', target: 'es2022', declaration: true } },
    'declared.json': { extends: './tsconfig.json', files: ['all.d.ts'], compilerOptions: { noEmit: true } },
  });
  expect(await tsc(version, '--skipLibCheck')).toMatchObject(CLEAN);
  expect(await tsc('7', '--project', 'declared.json')).toMatchObject(CLEAN);
});

test('publint has no error, warning or suggestion', async () => {
  const { output } = await project({}).node(tool('publint/src/cli.js'), 'run', installed('heddle.tgz'));
  expect(output).toContain('All good!');
});

test('are-the-types-wrong finds nothing', async () => {
  const result = await project({}).node(tool('@arethetypeswrong/cli/dist/index.js'), installed('heddle.tgz'));
  expect(result).toMatchObject({ status: 0, output: expect.stringContaining('No problems found') });
});
