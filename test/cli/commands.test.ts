import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { jsonLines, project } from './heddle';

const support = ['app.cjs', '--agent', 'Support'];
const plainApp = (agent, exported) => `
  const { Agent, Module } = require('heddle');
  class Helper {} class Root {} class Other {} class Stray {}
  Agent(${agent})(Helper); Module({ agents: [Helper] })(Root); Module({})(Other);
  module.exports = ${exported};`;

describe('usage', () => {
  test.concurrent.each(['runs --help', 'help runs'])('%s lists the options of the command', async (line) => {
    const { code, stdout } = await project().heddle(line.split(' '));
    expect(code).toBe(0);
    expect(stdout).toMatch(/heddle runs APP answer RUN ANSWER[^]*--detach/);
  });

  test.concurrent.each([
    [['constructor'], 'There is no command "constructor"'],
    [['check', 'app.cjs', '--stor', 'x'], "Unknown option '--stor'"],
    [['check', 'missing.ts'], 'There is no file missing.ts'],
    [['run', 'app.cjs', 'hello'], 'Pass --agent with one of: Support, Counter'],
    [['runs', 'app.cjs', '--store', 'typo.db'], 'There is no store at typo.db'],
  ])('%j is wrong usage', async (args, message) => {
    expect(await project().heddle(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('check', () => {
  test.concurrent('needs no key, opens no store and initialises nothing', async () => {
    const store = "require('heddle/sqlite').sqliteStore('runs.db')";
    const place = project({
      'keyed.cjs': `module.exports = { ...require('./app.cjs'), options: { store: ${store} } };`,
    });
    const { code, stdout } = await place.heddle(['check', 'keyed.cjs', '--model', 'openai/gpt-5.5']);
    expect(stdout).toMatch(
      /no problems in AppModule: 5 agents, 2 tools[^]*Support +basic +openai\/gpt-5.5 +find, refund/,
    );
    expect(code).toBe(0);
    expect(readdirSync(place.cwd).sort()).toEqual(['app.cjs', 'keyed.cjs']);
  });

  test.concurrent('lists the tools that features add', async () => {
    const tool =
      "require('heddle').tool({ name: 'extra', description: '', parameters: { type: 'object' }, execute() {} })";
    const options = `{ features: [{ attach: (host) => host.addTool(${tool}) }] }`;
    const place = project({ 'app.cjs': plainApp('{}', `{ Root, options: ${options} }`) });
    const { stdout } = await place.heddle(['check', 'app.cjs', '--json']);
    expect(JSON.parse(stdout).tools).toMatchObject([{ name: 'extra', agents: ['Helper'] }]);
  });

  test.concurrent('reports every problem and fails', async () => {
    const place = project({ 'app.cjs': plainApp('{ temperature: 9, tools: [Stray] }', '{ Root }') });
    const { code, stdout } = await place.heddle(['check', 'app.cjs', '--json']);
    expect(code).toBe(1);
    expect(JSON.parse(stdout).problems.map(({ what }) => what)).toEqual([
      expect.stringContaining('"tools" lists Stray'),
      '"temperature" is 9.',
    ]);
  });

  test.concurrent.each([
    ['Root', 0, 'no problems in Root'],
    ['{ default: { module: Root }, Other }', 0, 'no problems in Root'],
    ['{ Root, Other }', 1, 'exports several modules (Root, Other)'],
  ])('finds the module in %s', async (exported, code, message) => {
    const result = await project({ 'app.cjs': plainApp('{}', exported) }).heddle(['check', 'app.cjs']);
    expect(result.stdout + result.stderr).toContain(message);
    expect(result.code).toBe(code);
  });
});

describe('graph', () => {
  test.concurrent.each([
    ['Counter', /^flowchart TD\n[^]*g_0 --> g_1/],
    ['Brewer', /^flowchart TD\n[^]*kettle[^]*serve \(cost 1\)/],
  ])('prints Mermaid for %s', async (agent, mermaid) => {
    expect((await project().heddle(['graph', 'app.cjs', '--agent', agent])).stdout).toMatch(mermaid);
  });
});

describe('run', () => {
  test.concurrent('gives a pipe the output alone, and shows calls and logs on stderr', async () => {
    expect(await project().heddle(['run', ...support], { input: 'find 7\n' })).toEqual({
      code: 0,
      stdout: 'Heard: Order 7 has shipped.\n',
      stderr: 'Orders is ready\n  → find {"id":"7"}\n  ← Order 7 has shipped.\n',
    });
  });

  test.concurrent('prints no control sequence from a model or a tool', async () => {
    const { stdout, stderr } = await project().heddle([
      'run',
      ...support,
      'find \x1b]0;title\x07a\x1b[2Jb\x9b1mc\b\u202ed',
    ]);
    expect(stdout).toBe('Heard: Order abcd has shipped.\n');
    expect(stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  });

  test.concurrent('reads .env, where real variables win', async () => {
    const place = project({ '.env': '\ufeffGREETING="Good day"\r\nNAME=file\r\n' });
    expect((await place.heddle(['run', ...support, 'greeting'], { env: { NAME: 'real' } })).stdout).toBe(
      'Good day real\n',
    );
  });

  test.concurrent('says how to go on with the same store and model', async () => {
    const app = `
      const { Agent, Module, Strategy } = require('heddle');
      class Asker { ask(input, ctx) { return ctx.ask('Name?', String); } }
      class Root {}
      Strategy({ idempotent: true })(Asker.prototype, 'ask'); Agent()(Asker); Module({ agents: [Asker] })(Root);
      module.exports = Root;`;
    const flags = ['--store', "Jo's runs.db", '--model', 'ollama/unused'];
    const { code, stderr } = await project({ 'app.cjs': app }).heddle(['run', 'app.cjs', 'hello', ...flags]);
    expect(stderr).toContain("ANSWER --store 'Jo'\\''s runs.db' --model ollama/unused\n");
    expect(code).toBe(3);
  });

  test.concurrent('cancels its run at Ctrl-C', async () => {
    const { child, ended, firstLine } = project().start(['run', ...support, 'hang', '--json']);
    await firstLine();
    child.kill('SIGINT');
    const { code, stdout } = await ended;
    expect(jsonLines(stdout).at(-1)).toMatchObject({ type: 'outcome', status: 'cancelled' });
    expect(code).toBe(130);
  });
});

describe('chat', () => {
  test.concurrent('keeps one conversation, and runs only the call that was approved', async () => {
    const place = project();
    const input = ['refund 1', 'perhaps', '', 'refund 2', 'y', 'turns'].join('\n');
    const { code, stdout, stderr } = await place.heddle(['chat', ...support], { input });
    expect(stderr).toMatch(/Approve refund {"id":"1"}\?\n {2}Answer yes or no, not "perhaps"[^]*refund was denied/);
    expect(stdout).toMatch(/Heard: Refunded\.\n3 turns\n$/);
    expect(place.effects()).toBe('init\nrefund 2\n');
    expect(code).toBe(0);
  });

  test.concurrent('takes JSON where a schema wants it, and asks again after a bad answer', async () => {
    const input = ['five', '{"cents":500}', '"some"', '50'].join('\n');
    const { stdout, stderr } = await project().heddle(['chat', 'app.cjs', '--agent', 'Cashier'], { input });
    expect(stderr).toMatch(/"five" is not JSON[^]*How much is the tip[^]*is invalid/);
    expect(JSON.parse(stdout)).toEqual({ cents: 550 });
  });
});

describe('runs', () => {
  const stored = ['--store', 'runs.db'];
  const begin = async (place, input, env = {}, agent = 'Support') => {
    const { code, stdout } = await place.heddle(['run', 'app.cjs', input, '--agent', agent, ...stored, '--json'], {
      env,
    });
    return { code, id: jsonLines(stdout).at(-1).runId };
  };
  const runs = (place, ...args) => place.heddle(['runs', 'app.cjs', ...args, ...stored]);

  test.concurrent('answers in a later process', async () => {
    const place = project();
    const { code, id } = await begin(place, 'refund 7');
    expect(code).toBe(3);
    expect((await runs(place, 'show', id)).stdout).toMatch(/Waits for .* Approve refund {"id":"7"}[^]*30 in, 7 out/);
    expect(await runs(place, 'answer', id, 'yes')).toMatchObject({ code: 0, stdout: 'Heard: Refunded.\n' });
    expect(place.effects()).toBe('init\ninit\nrefund 7\n');
  });

  test.concurrent('lists and cancels a run that is due, without executing it', async () => {
    const place = project();
    const { id } = await begin(place, 'refund 7');
    expect((await runs(place, 'answer', id, 'yes', '--detach')).stdout).toBe(`Run ${id} is queued.\n`);
    expect((await runs(place)).stdout).toMatch(new RegExp(`${id} +Support +queued .* refund 7`));
    expect(await runs(place, 'cancel', id)).toMatchObject({ code: 0, stdout: `Run ${id} is cancelled.\n` });
    expect(place.effects()).toBe('init\n');
  });

  test.concurrent('retries a failed run', async () => {
    const place = project();
    const { code, id } = await begin(place, 'flaky', { OUTAGES: '1' });
    expect(code).toBe(1);
    expect(await runs(place, 'retry', id)).toMatchObject({ code: 0, stdout: 'Heard: flaky\n' });
  });

  test.concurrent('shows whole the long texts that the journal stores once', async () => {
    const place = project();
    const text = 'long '.repeat(200);
    const { id } = await begin(place, text, {}, 'Relay');
    const { steps } = JSON.parse((await runs(place, 'show', id, '--json')).stdout);
    expect(steps.filter(({ kind }) => kind === 'node').map(({ input, value }) => [input, value])).toEqual([
      [text, ['pass', `Heard: ${text}`]],
      [`Heard: ${text}`, ['FINISH', `Heard: ${text}`]],
    ]);
  });
});

describe('init', () => {
  test.concurrent('writes nothing if one of its files is there', async () => {
    const place = project({ 'src/app.ts': 'mine' });
    expect(await place.heddle(['init'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('already has src/app.ts'),
    });
    expect(readFileSync(join(place.cwd, 'src/app.ts'), 'utf8')).toBe('mine');
    expect(existsSync(join(place.cwd, 'package.json'))).toBe(false);
  });
});
