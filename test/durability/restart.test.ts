import { Agent, DivergenceError, Edge, FINISH, Node, RunContext, Strategy, tool } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { mockModel } from 'heddle/testing';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tempFile } from '../stores/temp-file';
import { boot, calling, forever, gate } from '../support/boot';

let file;
beforeEach(() => void (file = tempFile()));

const open = (agent, options = {}) =>
  boot({ agents: [agent] }, { model: mockModel(), store: sqliteStore(file), ...options });

function strategy(body, options = {}) {
  @Agent({ id: 'Subject', ...options })
  class Subject {
    @Strategy({ idempotent: true })
    run(input, ctx: RunContext) {
      return body(ctx, input);
    }
  }
  return Subject;
}

/** Runs `before` until it waits and closes its app, then answers in an app that has `after`. */
async function acrossRestart(before, after = before, options = {}) {
  const first = await open(before, options);
  const started = await first.agent(before).start('Go');
  const { pending } = await started.outcome();
  await first.close();
  const app = await open(after, options);
  const run = await app.findRun(started.id);
  await run.answer(pending[0].id, pending[0].kind === 'approval' ? { approved: true } : 'yes');
  return { app, run, outcome: await run.outcome() };
}

describe('a run that resumes in a new app', () => {
  test('repeats no node, and has the storage and the input that it had', async () => {
    let count = 0;
    @Agent()
    class Flow {
      @Node({ start: true })
      @Edge('confirm')
      first(_: string, ctx: RunContext) {
        ctx.storage.set('kept', 'stored');
        return ++count;
      }

      @Node({ idempotent: true })
      @Edge('last')
      async confirm(number: number, ctx: RunContext) {
        ctx.storage.set('other', 1);
        return `${number} ${await ctx.ask('Sure?')}`;
      }

      @Node()
      @Edge(FINISH)
      last(text: string, ctx: RunContext) {
        return `${text} ${ctx.storage.get('kept')} ${ctx.storage.get('other')}`;
      }
    }
    const { app, outcome } = await acrossRestart(Flow);
    expect([outcome.output, count]).toEqual(['1 yes stored 1', 1]);
    await expect(app.agent(Flow).run('Again')).rejects.toMatchObject({ code: 'RUN_WAITING' });
    expect(count).toBe(2);
  });

  class Money {
    constructor(readonly cents: bigint) {}
  }
  const values = () => [new Date(5), new Map([[1, new Set('a')]]), Buffer.from('x'), new Money(7n)];
  const keeper = strategy(async (ctx) => [await ctx.step('values', values), await ctx.ask('Sure?')][0]);

  test('has its dates, maps, sets, bytes and known classes as they were', async () => {
    const { outcome } = await acrossRestart(keeper, keeper, { classes: [Money] });
    expect(outcome.output).toStrictEqual(values());
  });

  test('would not have an unknown class, so that fails at once with its path', async () => {
    await expect((await open(keeper)).agent(keeper).run('')).rejects.toThrow(/values\[3\].*Money/);
  });

  test('has a journal that grows in line with its steps, whatever its tools and prompt weigh', async () => {
    const sizeAfter = async (steps) => {
      file = tempFile();
      @Agent({
        systemPrompt: 'p'.repeat(20_000),
        maxIterations: 999,
        tools: [tool({ name: 'work', description: 'd'.repeat(20_000), execute: () => 'x'.repeat(1000) })],
      })
      class Worker {}
      const app = await open(Worker, {
        model: mockModel([...Array(steps).fill(calling('work')), 'Done'], { record: false }),
      });
      await app.agent(Worker).run('Go');
      await app.close();
      return statSync(file).size;
    };
    expect(((await sizeAfter(300)) - (await sizeAfter(100))) / 200).toBeLessThan(2500);
  });
});

test('a run that resumes without a secret which its values held stops before any tool sees a placeholder', async () => {
  const [sent, secrets] = [[], { token: 'hunter2-secret' }];
  const agent = strategy(async (ctx) => {
    const header = await ctx.step('sign', () => `Bearer ${ctx.secrets.token}`);
    await ctx.ask('Send?');
    await ctx.step('send', () => sent.push(header));
  });
  const first = await open(agent);
  const started = await first.agent(agent).start('', { secrets });
  const { pending } = await started.outcome();
  await first.close();

  const run = await (await open(agent)).findRun(started.id);
  await run.answer(pending[0].id, 'yes');
  expect((await run.outcome()).error.code).toBe('SECRET_MISSING');
  await expect(run.fork({ from: (await run.steps()).at(-1).id })).rejects.toMatchObject({ code: 'SECRET_MISSING' });
  await run.retry({ secrets });
  expect((await run.outcome()).status).toBe('finished');
  expect(sent).toEqual(['Bearer hunter2-secret']);
});

describe('changed code', () => {
  const asking = (name, question = 'Sure?') =>
    strategy(async (ctx) => `${await ctx.step(name, () => name)} ${await ctx.ask(question)}`);

  test('that no longer fits stops the run and keeps it for the old code', async () => {
    const { app, run, outcome } = await acrossRestart(asking('charge'), asking('bill'));
    expect(outcome.error).toBeInstanceOf(DivergenceError);
    expect(outcome.error.message).toMatch(/the step "charge".*the step "bill"/);
    await app.close();
    const again = await (await open(asking('charge'))).findRun(run.id);
    await again.retry();
    expect(await again.outcome()).toEqual({ status: 'finished', output: 'charge yes' });
  });

  test('that only rewords goes on', async () => {
    expect((await acrossRestart(asking('charge'), asking('charge', 'Certain?'))).outcome.output).toBe('charge yes');
  });
});

describe('close', () => {
  test('lets a call under way return, starts no other, and the next app goes on from there', async () => {
    const calls = [];
    const { opened, open: entered } = gate();
    const execute = async ({ n }) => (entered(), await sleep(n === 1 ? 900 : 0), calls.push(n), 'paid');
    @Agent({ tools: [tool({ name: 'pay', execute })] })
    class Payer {}
    const model = mockModel([calling('pay', { n: 1 }), calling('pay', { n: 2 }), 'Done']);
    const first = await open(Payer, { model });
    const { id } = await first.agent(Payer).start('Go');
    await opened;
    await first.close({ timeoutMs: 1600 });
    expect(calls).toEqual([1]);

    const run = await (await open(Payer, { model })).findRun(id);
    expect(await run.outcome()).toEqual({ status: 'finished', output: 'Done' });
    expect(model.requests.map(({ lastText }) => lastText)).toEqual(['Go', 'paid', 'paid']);
    expect(calls).toEqual([1, 2]);
  });

  test('that runs out of time leaves the call unknown, and the run is not lost', async () => {
    const { opened, open: entered } = gate();
    @Agent({ tools: [tool({ name: 'pay', execute: () => (entered(), forever()) })] })
    class Payer {}
    const model = mockModel([calling('pay'), 'Checking']);
    const first = await open(Payer, { model });
    const { id } = await first.agent(Payer).start('Go');
    await opened;
    await first.close({ timeoutMs: 20 });
    expect((await (await (await open(Payer, { model })).findRun(id)).outcome()).output).toBe('Checking');
    expect(model.requests[1].lastText).toContain('is unknown');
  });
});

test.each(['MARK-plain-token', '-----KEY-----\n"MARK"\\end', 'MARK/with+url=characters'])(
  'the secret %j reaches neither the file nor its log',
  async (token) => {
    const leak = ({ secrets }) => ({
      header: `Bearer ${secrets.token}`,
      url: `/?key=${encodeURIComponent(secrets.token)}`,
    });
    const tools = [
      tool({
        name: 'echo',
        approval: true,
        execute: (_, ctx) => leak(ctx),
        undo: () => Promise.reject(new Error(token)),
      }),
      tool({ name: 'fail', execute: (_, ctx) => Promise.reject(new Error(JSON.stringify(leak(ctx)))) }),
    ];
    let seen;
    const body = async (ctx: RunContext, input) => {
      ctx.storage.set(token, new Map([[token, leak(ctx)]]));
      const kept = await ctx.step(token, () => leak(ctx));
      await ctx.executeTools((await ctx.requestLLM(input)).toolCalls);
      await ctx.requestLLM([]);
      await ctx.history.compress();
      seen = [kept, await ctx.ask(`Use ${token}?`), ctx.storage.get(token)];
      throw new Error(`Bad key ${token}`, { cause: leak(ctx) });
    };
    const agent = strategy(body, { tools });
    const model = mockModel([
      { toolCalls: [{ name: 'echo', args: { token } }, { name: 'fail' }] },
      token,
      `Summary: ${token}`,
    ]);
    const run = await (await open(agent, { model })).agent(agent).start(token, { secrets: { token }, sessionId: 's' });
    for (const answer of [{ approved: true }, token]) await run.answer((await run.outcome()).pending[0].id, answer);
    await run.outcome();
    const secrets = { token };
    expect(seen).toEqual([leak({ secrets }), token, new Map([[token, leak({ secrets })]])]);
    await (await run.fork({ from: (await run.steps()).at(-1).id })).outcome();
    await run.rollback();

    const names = readdirSync(dirname(file)).filter((name) => !name.includes('-live-') && !name.endsWith('-shm'));
    expect(names).toEqual(['heddle.db', 'heddle.db-wal']);
    const bytes = names.map((name) => readFileSync(join(dirname(file), name), 'latin1')).join('');
    expect(bytes).toContain('[secret token');
    expect(bytes.match(/.{0,60}MARK.{0,20}/g)).toBeNull();
  },
);
