import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(__dirname, '../..');
const read = (path) => readFileSync(join(root, path), 'utf8');
const filesIn = (folder, extension) =>
  readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(extension))
    .map((name) => `${folder}/${name}`);
const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found]) => found);

const pages = ['README.md', ...filesIn('docs', '.md')];
const entries = Object.keys(JSON.parse(read('package.json')).exports)
  .filter((path) => /^\.(\/\w+)?$/.test(path))
  .map((path) => `heddle${path.slice(1)}`);

describe('docs/errors.md', () => {
  const source = filesIn('src', '.ts').map(read).join('\n');
  const rows = read('docs/errors.md').match(/^\| `[A-Z][A-Z\d_]+`.*/gm) ?? [];
  const codeOf = (row) => row.split('`')[1];

  test('has one row for each code in the source, and no other', () => {
    const codes = [
      ...captures(source, /(?:new HeddleError\(|new HttpError\(\s*\d+,|super\()\s*'([A-Z][A-Z\d_]+)'/g),
      // What stands in for an error that has no code.
      ...captures(source, /\.code : '([A-Z][A-Z\d_]+)'/g),
    ];
    expect(rows.map(codeOf).sort()).toEqual([...new Set(codes)].sort());
  });

  test('names each exported error class beside its code', () => {
    const exported = entries.flatMap((entry) => Object.keys(jest.requireActual(entry)));
    const classes = exported.filter((name) => name.endsWith('Error') && name !== 'HeddleError');
    const inSource = (name) => captures(source, new RegExp(`class ${name} [^]*?super\\(\\s*'(\\w+)'`, 'g'));
    const inPage = (name) => rows.filter((row) => row.split('|')[2].includes(`\`${name}\``)).map(codeOf);
    expect(classes.map((name) => [name, inPage(name)])).toEqual(classes.map((name) => [name, inSource(name)]));
  });
});

test.each(entries)('the docs name every run-time export of %s', (entry) => {
  // Only code counts, since `file`, `chat` and `budget` are also plain words.
  const code = pages.flatMap((page) => read(page).match(/^```[^]*?^```|`[^`\n]+`/gm) ?? []);
  const named = new Set(code.join(' ').match(/\w+/g));
  const exported = Object.keys(jest.requireActual(entry));
  expect(exported.length).toBeGreaterThan(0);
  expect(exported.filter((name) => !named.has(name))).toEqual([]);
});

test.each(pages)('the links in %s lead to headings that exist', (page) => {
  const prose = (path) => read(path).replace(/^```[^]*?^```/gm, '');
  const anchors = (path) =>
    captures(prose(path), /^#+ (.*)/gm).map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = captures(prose(page), /\]\((?!https?:)([^)#]*#[^)]+)\)/g).filter((link) => {
    const [file, anchor] = link.split('#');
    return !anchors(file ? join(page, '..', file) : page).includes(anchor);
  });
  expect(broken).toEqual([]);
});
