import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ts from 'typescript';

const root = join(__dirname, '../..');
const at = (path) => JSON.stringify(join(root, path));
const project = mkdtempSync(join(tmpdir(), 'heddle-schema-'));

const library = 'node_modules/class-transformer/cjs';

beforeAll(() => cpSync(join(root, library), join(project, library), { recursive: true }));
afterAll(() => rmSync(project, { recursive: true }));

/** Runs a program in a project that has its own install of class-transformer. */
function run(body, options = {}) {
  const source = `
    import { compileSchema } from ${at('src/schema/compile-schema')};
    import { Codec } from ${at('src/schema/codec')};
    ${body}`;
  const compilerOptions = { module: 'commonjs', target: 'es2022', experimentalDecorators: true, ...options };
  writeFileSync(join(project, 'main.js'), ts.transpileModule(source, { compilerOptions }).outputText);
  const args = ['-r', join(root, 'scripts/register.cjs'), join(project, 'main.js')];
  return execFileSync(process.execPath, args, { encoding: 'utf8' }).trim();
}

const classes = `
  import { Transform, Type } from 'class-transformer/cjs';
  import { IsInt, IsOptional, IsString, ValidateNested } from ${at('node_modules/class-validator')};
  class Line { @IsInt() cents: number = 1; }
  class Order {
    @Transform(({ value }) => value.trim()) @IsString() id: string;
    @ValidateNested({ each: true }) @Type(() => Line) lines: Line[];
    @IsOptional() @IsString() note?: string;
  }`;

it.each([
  { emitDecoratorMetadata: true, useDefineForClassFields: true },
  { emitDecoratorMetadata: false, useDefineForClassFields: false },
])("a DTO works with %j and the user's own class-transformer", (options) => {
  const body = `const { value } = compileSchema(Order).parse({ id: ' 7 ', lines: [{}], note: null });
    console.log(JSON.stringify(value), value.lines[0] instanceof Line);`;
  expect(run(classes + body, options)).toBe('{"id":"7","lines":[{"cents":1}]} true');
});

it('a fresh process revives a decorated class that nobody listed', () => {
  const text = run(`${classes} console.log(new Codec().encode(new Line(), 'value'));`);
  expect(run(`${classes} console.log(new Codec().decode(${JSON.stringify(text)}));`)).toBe('Line { cents: 1 }');
});

it('no library is loaded until it is needed', () => {
  const body = `compileSchema(String); new Codec([class State {}]).encode({ at: new Date() }, 'value');
    const files = Object.keys(require.cache);
    console.log(files.filter((file) => /node_modules.(class-|acorn|@cfworker)/.test(file)).length);`;
  expect(run(body)).toBe('0');
});

it('a class-validator before 0.14, which keeps its rules in a list, is told to upgrade', () => {
  const body = `Object.assign(globalThis, { classValidatorMetadataStorage: { validationMetadatas: [] } });
    try { compileSchema(class Order {}); } catch (error) { console.log(error.message); }`;
  expect(run(body)).toContain('npm install class-validator@0.15');
});
