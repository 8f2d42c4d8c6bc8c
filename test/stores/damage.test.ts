import fc from 'fast-check';
import { Agent, tool } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { mockModel } from 'heddle/testing';
import Libsql from 'libsql';
import { copyFileSync } from 'node:fs';
import { boot, calling } from '../support/boot';
import { damagedRuns } from './damaged-runs';
import { tempFile } from './temp-file';

const paid = [];

@Agent({ tools: [tool({ name: 'pay', approval: true, execute: (args) => void paid.push(args), undo() {} })] })
class Payer {}

const model = mockModel(({ lastText }) => (lastText === 'Pay' ? calling('pay', { cents: 100 }) : 'Done'));
const open = (path) => boot({ agents: [Payer] }, { model, store: sqliteStore(path) });

const damages = fc.oneof(
  fc.nat().map((at) => (text) => text.slice(0, at % text.length)),
  fc.tuple(fc.nat(), fc.constantFrom('', '9', 'x', '"', ',', '[', '}')).map(
    ([at, put]) =>
      (text) =>
        text.slice(0, at % text.length) + put + text.slice((at % text.length) + 1),
  ),
  fc.constantFrom('null', '7', '{}', '[]', '[null]', '[[]]').map((json) => () => json),
  fc.constant((text) => text.replace('100', '900')),
);

/** Damages one row, and says whether that changed it. */
function spoil(path, [table, column], pick, damage) {
  const database = new Libsql(path);
  const texts = database
    .prepare(`SELECT ${column} AS text FROM ${table}`)
    .all()
    .map(({ text }) => text);
  const text = texts[pick % texts.length];
  database.prepare(`UPDATE ${table} SET ${column} = ? WHERE ${column} = ?`).run(damage(text), text);
  database.close();
  return damage(text) !== text;
}

test('a damaged record or journal entry is a StoreError, and never a hang or another payment', async () => {
  const original = tempFile();
  const first = await open(original);
  await first.agent(Payer).run('Hello', { sessionId: 's' });
  const { runId, pending } = await first
    .agent(Payer)
    .run('Pay', { sessionId: 's' })
    .catch((error) => error);
  await first.close();

  const columns = fc.constantFrom(['runs', 'record'], ['journal', 'entries']);
  const property = fc.asyncProperty(columns, fc.nat(), damages, async (column, pick, damage) => {
    const path = tempFile();
    copyFileSync(original, path);
    fc.pre(spoil(path, column, pick, damage));
    const app = await open(path);
    const errors = [];
    const attempt = (work) => work().catch((error) => void errors.push(error));
    paid.length = 0;
    await attempt(() => app.transcript('s'));
    await attempt(async () => {
      for (const { id } of await app.listRuns()) await (await app.findRun(id)).steps();
    });
    await attempt(async () => {
      const run = await app.findRun(runId);
      await run.answer(pending[0].id, { approved: true });
      const { error } = await run.outcome();
      if (error) throw error;
      await run.rollback();
    });
    expect(await app.agent(Payer).run('Another session')).toBe('Done');
    await app.deleteSession('s');
    await app.close();

    expect(paid).toEqual(paid.length > 0 ? [{ cents: 100 }] : []);
    expect(errors).not.toEqual([]);
    for (const error of errors)
      expect(error).toMatchObject({ code: 'STORE', message: expect.stringContaining('damaged') });
  });
  await fc.assert(property, { seed: 1, numRuns: 40, endOnFailure: true });
}, 60_000);

damagedRuns(() => {
  const path = tempFile();
  const sql = (statement) => {
    const database = new Libsql(path);
    database.exec(statement.replaceAll('heddle.', ''));
    database.close();
  };
  return { store: () => sqliteStore(path), sql };
});
