import { Agent, RunContext, Strategy, tool } from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, calling } from '../support/boot';

@Agent({ tools: [tool({ name: 'pay', approval: true, execute: () => 'Paid' })] })
class Payer {}

@Agent()
class Forgetter {
  @Strategy() async forget(input: string, ctx: RunContext) {
    await ctx.requestLLM(input);
    await ctx.history.compress();
    throw new Error('Not today');
  }
}

const model = mockModel(
  ({ lastText }) => (lastText === 'Pay' ? calling('pay') : /^<transcript>/.test(lastText) ? 'Summary: Hi' : 'Done'),
  { record: false },
);
const DAMAGED = { code: 'STORE', message: expect.stringContaining('damaged') };

/** `setup` makes an empty database, and gives a maker of stores on it and a way to run SQL there. */
export function damagedRuns(setup) {
  async function site() {
    const { store, sql } = await setup();
    return {
      open: (execute = true) => boot({ agents: [Payer, Forgetter] }, { model, store: store(), execute }),
      spoilRecord: (id) => sql(`UPDATE heddle.runs SET record = record || ' ' WHERE id = '${id}'`),
      spoilJournal: (id) =>
        sql(
          `UPDATE heddle.journal SET entries = entries || ' ' WHERE run = (SELECT number FROM heddle.runs WHERE id = '${id}')`,
        ),
    };
  }

  test('a damaged record is listed as failed among the others, and names the session to delete', async () => {
    const { open, spoilRecord } = await site();
    const app = await open();
    for (const sessionId of ['a', 'say "b"', 'c']) await app.agent(Payer).run('Hi', { sessionId, user: 'ann' });
    const { id } = (await app.listRuns())[1];
    await spoilRecord(id);

    expect(await app.listRuns()).toMatchObject([
      { sessionId: 'c', status: 'finished' },
      { id, sessionId: 'say "b"', agent: 'Payer', user: 'ann', status: 'failed' },
      { sessionId: 'a', status: 'finished' },
    ]);
    await expect(app.findRun(id)).rejects.toThrow(String.raw`app.deleteSession("say \"b\"")`);
    expect(await app.conversation('say "b"')).toHaveLength(2);
    await app.deleteSession('say "b"');
    expect(await app.listRuns()).toHaveLength(2);
  });

  test('a damaged queued run stops neither the start, nor other sessions, nor the runs behind it', async () => {
    const { open, spoilRecord } = await site();
    const web = await open(false);
    const runs = [];
    for (const sessionId of ['a', 'a', 'b']) runs.push(await web.agent(Payer).start('Hi', { sessionId }));
    await spoilRecord(runs[0].id);

    await open();
    await expect(runs[0].outcome()).rejects.toMatchObject(DAMAGED);
    for (const run of runs.slice(1)) expect(await run.outcome()).toMatchObject({ output: 'Done' });
  });

  test('a damaged waiting run, which nobody can answer, lets go of its session', async () => {
    const { open, spoilRecord } = await site();
    const app = await open();
    const waiting = await app.agent(Payer).start('Pay', { sessionId: 'a' });
    const { pending } = await waiting.outcome();
    const next = await app.agent(Payer).start('Hi', { sessionId: 'a' });
    await spoilRecord(waiting.id);

    await expect(waiting.answer(pending[0].id, { approved: true })).rejects.toMatchObject(DAMAGED);
    expect(await next.outcome()).toMatchObject({ output: 'Done' });
  });

  test("a retry that needs another run's damaged record fails, and does not hold its session", async () => {
    const { open, spoilRecord } = await site();
    const app = await open();
    const failed = await app.agent(Forgetter).start('Hi', { sessionId: 'a' });
    const later = await app.agent(Payer).start('Hi', { sessionId: 'a' });
    await later.outcome();
    await spoilRecord(later.id);

    await failed.retry();
    expect(await failed.outcome()).toMatchObject({ status: 'failed', error: DAMAGED });
    expect(await app.agent(Payer).run('Hi', { sessionId: 'a' })).toBe('Done');
  });

  test('a run that needs a damaged journal fails, and is not tried again for ever', async () => {
    const { open, spoilJournal } = await site();
    const app = await open();
    const waiting = await app.agent(Payer).start('Pay', { sessionId: 'a' });
    const { pending } = await waiting.outcome();
    await spoilJournal(waiting.id);
    await waiting.answer(pending[0].id, { approved: true });
    expect(await waiting.outcome()).toMatchObject({ status: 'failed', error: DAMAGED });

    const finished = await app.agent(Payer).start('Hi', { sessionId: 'a' });
    expect(await finished.outcome()).toMatchObject({ output: 'Done' });
    await spoilJournal(finished.id);
    const last = await app.agent(Payer).start('Hi', { sessionId: 'a' });
    expect(await last.outcome()).toMatchObject({ status: 'failed', error: DAMAGED });
  });
}
