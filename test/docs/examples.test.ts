import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';

const root = join(__dirname, '../..');
const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith('.md'),
);
const read = (page) => readFileSync(join(root, page), 'utf8');
const node = (args, cwd) => promisify(execFile)(process.execPath, args, { cwd, timeout: 120_000 });

// Inside the checkout, so that the examples find its node_modules.
const folder = mkdtempSync(join(root, '.examples-'));
afterAll(() => rmSync(folder, { recursive: true }));

const examples = pages.flatMap((page) =>
  [...read(page).matchAll(/^```ts\n([^]*?)^```/gm)].map(([, code], index) => {
    const name = `${basename(page, '.md')}-${index + 1}`;
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, 'example.ts'), `${code}\nexport {};\n`);
    return { name, isTest: /^(test|it|describe)\(/m.test(code) };
  }),
);

test('every example compiles', async () => {
  const compilerOptions = { noEmit: true, rootDir: '..', types: ['node', 'jest'] };
  const files = examples.map(({ name }) => `${name}/example.ts`);
  const config = { extends: '../tsconfig.json', compilerOptions, files, include: [] };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(config));
  const { stdout } = await node([require.resolve('typescript/bin/tsc')], folder).catch((failure) => failure);
  expect(stdout).toBe('');
}, 180_000);

test.concurrent.each(examples.filter(({ isTest }) => !isTest))(
  '$name runs',
  async ({ name }) => {
    const { stderr } = await node(['-r', join(root, 'scripts/register.cjs'), 'example.ts'], join(folder, name));
    expect(stderr).toBe('');
  },
  180_000,
);

for (const { name } of examples.filter(({ isTest }) => isTest)) {
  describe(name, () => void jest.requireActual(join(folder, name, 'example.ts')));
}

test.each(pages)('the links in %s lead somewhere', (page) => {
  const targets = [
    ...read(page)
      .replace(/^```[^]*?^```|`[^`\n]+`/gm, '')
      .matchAll(/\]\((?!https?:|#)([^)#]+)/g),
  ].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(root, dirname(page), target)))).toEqual([]);
});
