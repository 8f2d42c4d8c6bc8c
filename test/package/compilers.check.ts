import { REPORT } from './expected';
import { DECORATORS, fixture, printed, project, tool, VERSIONS } from './projects';

const PRINT = '\nreport().then((result) => console.log(JSON.stringify(result)));\n';
const APP = fixture('app.ts') + PRINT;
const BOTH_WAYS = [true, false];
const cross = (first, second) => first.flatMap((one) => second.map((other) => [one, other]));
const MODES = cross(['commonjs', 'module'], BOTH_WAYS);

const tsconfig = (options) => ({
  compilerOptions: { strict: true, target: 'es2022', module: 'node16', skipLibCheck: true, ...options },
});

/** The app with the changes that docs/compilers.md asks for where no types are emitted. */
const EXPLICIT = [
  ['@Type(() => Line)', '@IsArray() @Type(() => Line)'],
  ['import { IsEnum,', 'import { IsArray, IsEnum, IsNumber,'],
  ['@Inject() private', '@Inject(Audit) private'],
  ['constructor(private', 'constructor(@Inject(Database) private'],
  [
    'class Refund',
    `class Find {
    @LLMDescription('Order number') @IsString() id!: string;
    @IsNumber() limit = 10;
  }\n$&`,
  ],
  [/@Tool\(\)(?=\s+@LLMDescription\('Look)/, '@Tool({ schema: Find })'],
  [/async find\(.*\{/, 'async find({ id, limit }: Find, ctx: RunContext) {'],
  [/@Tool\(\)(?=\s+refund)/, '@Tool({ schema: Refund })'],
].reduce((source, [from, to]) => source.replace(from, to as string), APP);

/** Without a parameter decorator, which no compiler takes in standard mode. */
const SMALL = `
  import { Injectable, Tool } from 'heddle';
  @Injectable() class Orders { @Tool() find(id: string) { return id; } }`;
const SET_DECORATORS = /"find" was compiled as a standard .*"experimentalDecorators"/;

describe.each(VERSIONS)('TypeScript %s', (version) => {
  test.each(BOTH_WAYS)('runs the app as CommonJS and ESM, useDefineForClassFields %s', async (define) => {
    const options = { ...DECORATORS, useDefineForClassFields: define };
    const { tsc, node } = project({ 'app.cts': APP, 'app.mts': APP, 'tsconfig.json': tsconfig(options) });
    expect(await tsc(version)).toMatchObject({ status: 0, output: '' });
    expect(printed(await node('app.cjs'))).toEqual(REPORT);
    expect(printed(await node('app.mjs'))).toEqual(REPORT);
  });

  test('names the setting when decorators are the standard ones', async () => {
    const { tsc, node } = project({ 'app.ts': SMALL, 'tsconfig.json': tsconfig({ noCheck: true }) });
    await tsc(version);
    expect((await node('app.js')).output).toMatch(SET_DECORATORS);
  });

  test('names the setting when metadata is off', async () => {
    const options = { experimentalDecorators: true, noCheck: true };
    const { tsc, node } = project({ 'app.ts': APP, 'tsconfig.json': tsconfig(options) });
    await tsc(version);
    expect((await node('app.js')).output).toMatch(/StartupError[^]*Orders\.find: .*\n.*"emitDecoratorMetadata": true/);
  });
});

describe('swc', () => {
  const LEGACY = { legacyDecorator: true, decoratorMetadata: true };

  function start(source, jsc, type = 'commonjs') {
    const swcrc = {
      jsc: { parser: { syntax: 'typescript', decorators: true }, target: 'es2022', ...jsc },
      module: { type: type === 'module' ? 'es6' : type },
    };
    const build = "require('fs').writeFileSync('app.js', require('@swc/core').transformFileSync('app.ts').code);";
    const { node } = project({ 'package.json': { type }, 'app.ts': source, '.swcrc': swcrc, 'build.cjs': build });
    return node('build.cjs').then(() => node('app.js'));
  }

  test.each(MODES)('runs the app as %s, useDefineForClassFields %s', async (type, useDefineForClassFields) => {
    expect(printed(await start(APP, { transform: { ...LEGACY, useDefineForClassFields } }, type))).toEqual(REPORT);
  });

  test.each([
    ['jsc.target', APP, { target: undefined, transform: LEGACY }],
    ['jsc.transform.decoratorMetadata', APP, { transform: { legacyDecorator: true } }],
    ['jsc.transform.legacyDecorator', SMALL, { transform: { decoratorVersion: '2022-03' } }],
  ])('names %s when it is not set', async (setting, source, jsc) => {
    expect(await start(source, jsc)).toMatchObject({ status: 1, output: expect.stringContaining(`"${setting}"`) });
  });
});

describe('tsx', () => {
  function start(source, options, type = 'commonjs') {
    const { node } = project({ 'package.json': { type }, 'app.ts': source, 'tsconfig.json': tsconfig(options) });
    return node(tool('tsx/dist/cli.mjs'), 'app.ts');
  }

  test('stops with one report of all that needs a type', async () => {
    const { output } = await start(APP, DECORATORS);
    expect(output).toMatch(/Orders\.constructor: .*\n.*tsx and esbuild never emit it.*@Inject\(token\)/);
    expect(output).toMatch(/Orders\.audit: .*\n.*@Inject\(token\)/);
    expect(output).toMatch(/Orders\.find: .*\n.*@Tool\(\{ schema \}\)/);
  });

  test('does not take an array for one object', async () => {
    const { output } = await start(EXPLICIT.replace('@IsArray() ', ''), DECORATORS);
    expect(output).toMatch(/Refund\.lines: .*\n.*@IsArray\(\)/);
  });

  test.each(MODES)('runs the explicit app as %s, useDefineForClassFields %s', async (type, useDefineForClassFields) => {
    expect(printed(await start(EXPLICIT, { ...DECORATORS, useDefineForClassFields }, type))).toEqual(REPORT);
  });

  test('names the setting when decorators are the standard ones', async () => {
    expect((await start(SMALL, {})).output).toMatch(SET_DECORATORS);
  });
});

describe('vitest', () => {
  function start(options, type) {
    const spec = `
      import { expect, test } from 'vitest';
      import { report } from './app';
      test('the app runs', async () => expect(await report()).toEqual(${JSON.stringify(REPORT)}), 60_000);`;
    const files = { 'app.ts': fixture('app.ts'), 'app.spec.ts': spec, 'tsconfig.json': tsconfig(options) };
    return project({ 'package.json': { type }, ...files }).node(tool('vitest/vitest.mjs'), 'run');
  }

  test.each(MODES)('runs the app with no plugin as %s, useDefineForClassFields %s', async (type, define) => {
    const result = await start({ ...DECORATORS, useDefineForClassFields: define }, type);
    expect(result).toMatchObject({ status: 0, output: expect.stringMatching(/Tests +1 passed/) });
  });

  test('names the setting when decorators are the standard ones', async () => {
    expect((await start({}, 'module')).output).toContain('experimentalDecorators');
  });
});

describe('the order of imports', () => {
  const LIBRARIES = ['reflect-metadata', 'class-validator', 'class-transformer'];
  const ORDERS = [
    [...LIBRARIES, 'heddle'],
    ['heddle', ...LIBRARIES],
  ];

  test.each(ORDERS)('may be %s, %s, %s, %s', async (...order) => {
    const source = order.map((name) => `import '${name}';\n`).join('') + APP;
    const options = { ...DECORATORS, noCheck: true };
    const { tsc, node } = project({ 'app.cts': source, 'app.mts': source, 'tsconfig.json': tsconfig(options) });
    await tsc('7');
    expect(printed(await node('app.cjs'))).toEqual(REPORT);
    expect(printed(await node('app.mjs'))).toEqual(REPORT);
  });

  test.each([
    ['validators that name its types', '@IsBoolean()', '', /^started/],
    ['reflect-metadata first', '@IsDefined()', "import 'reflect-metadata';", /^started/],
    ['neither', '@IsDefined()', '', /Note\.urgent: .*\n.*import 'reflect-metadata'/],
  ])("may load a DTO's file before Heddle, or is told the fix: %s", async (_name, rule, first, expected) => {
    const dto = `
      import { IsBoolean, IsDefined, IsString } from 'class-validator';
      export class Note { @IsString({ each: true }) tags!: string[]; ${rule} urgent!: boolean; }`;
    const main = `${first}
      import { Note } from './dto';
      import { Agent, Heddle, Module, Tool } from 'heddle';
      import { mockModel } from 'heddle/testing';
      @Agent() class Desk { @Tool() file(note: Note) {} }
      @Module({ agents: [Desk] }) class AppModule {}
      Heddle.create(AppModule, { model: mockModel([]) }).then(() => console.log('started'));`;
    const files = { 'dto.ts': dto, 'main.ts': main, 'tsconfig.json': tsconfig({ ...DECORATORS, noCheck: true }) };
    const { tsc, node } = project(files);
    await tsc('7');
    expect((await node('main.js')).output).toMatch(expected);
  });
});
