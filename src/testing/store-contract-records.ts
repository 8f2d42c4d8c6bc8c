import assert from 'node:assert/strict';
import type { RunRecord } from '../journal/run-record';
import type { RunFilter } from '../journal/store';
import { AWKWARD_TEXTS, type Check, entry, fails, same, set } from './store-contract-kit';

export const RECORD_CHECKS: Record<string, Check> = {
  async 'gives back a run and the journal it was submitted with'(kit) {
    const entries = [entry('0'), entry('1', { type: 'begin', name: 'tool:pay', data: '', depth: -1 })];
    const run = await kit.submit({ user: 'ann', state: { input: '"hi"', options: { goal: 'g' } } }, entries);
    same(await kit.store.get(run.id), run);
    same(await kit.store.read(run.id), entries);
  },

  async 'knows nothing of a run that was never submitted'({ store }) {
    assert.equal(await store.get('none'), undefined);
    same(await store.read('none'), []);
    same(await store.conversation('none'), []);
    await fails(() => store.update('none', (run) => run), 'RUN_NOT_FOUND');
    await store.deleteSession('none');
  },

  async 'keeps any text in ids, users, agents and entries, and tells such texts apart'(kit) {
    const entriesOf = (text: string) => [entry('0', { name: text, data: JSON.stringify(text) })];
    const runs: RunRecord[] = [];
    for (const text of AWKWARD_TEXTS) {
      runs.push(await kit.submit({ id: text, user: text, agent: text }, entriesOf(text)));
    }
    for (const run of runs) {
      same(await kit.store.get(run.id), run);
      same(await kit.store.read(run.id), entriesOf(run.id));
      for (const field of ['user', 'agent', 'sessionId']) same(await kit.store.list({ [field]: run.id }), [run]);
    }
    for (let left = runs.length; left > 0; left--) await kit.release(await kit.claim(), { status: 'finished' });
    for (const run of runs) same(await kit.store.conversation(run.id), entriesOf(run.id));
  },

  async 'keeps the fields that an update leaves alone'(kit) {
    const run = await kit.submit();
    await kit.store.update(run.id, (old) => ({ ...old, state: { ...old.state, answers: { a: '1' } } }));
    const updated = await kit.store.update(run.id, (old) => ({ ...old, state: { ...old.state, watched: true } }));
    same(updated, { ...run, state: { input: '1', answers: { a: '1' }, watched: true } });
    same(await kit.store.get(run.id), updated);
  },

  async 'writes nothing when the change throws, and passes its error on'(kit) {
    const run = await kit.submit();
    const error = new Error('Already answered.');
    const change = (): never => {
      throw error;
    };
    await assert.rejects(kit.store.update(run.id, change), (thrown) => thrown === error);
    same(await kit.store.get(run.id), run);
  },

  async 'applies racing updates one at a time'(kit) {
    const { id } = await kit.submit({ updatedAt: 0 });
    const other = kit.store.watch ? await kit.open() : kit.store;
    const increment = (run: RunRecord): RunRecord => ({ ...run, updatedAt: run.updatedAt + 1 });
    await Promise.all(Array.from({ length: 30 }, (_, index) => (index % 2 ? other : kit.store).update(id, increment)));
    assert.equal((await kit.store.get(id))?.updatedAt, 30);
  },

  async 'keeps a session for the user who opened it'(kit) {
    await kit.submit({ sessionId: 'hers', user: 'ann' });
    await kit.submit({ sessionId: 'hers', user: 'ann' });
    await kit.submit({ sessionId: 'anonymous' });
    await fails(() => kit.submit({ sessionId: 'hers', user: 'bob' }), 'SESSION_OWNER');
    await fails(() => kit.submit({ sessionId: 'hers' }), 'SESSION_OWNER');
    await fails(() => kit.submit({ sessionId: 'anonymous', user: '' }), 'SESSION_OWNER');
    assert.equal((await kit.store.list({})).length, 3);
  },

  async 'gives a new session to one of the users who race for it'(kit) {
    const results = await Promise.allSettled(['a', 'b', 'c', 'd'].map((user) => kit.submit({ sessionId: 's', user })));
    assert.equal(results.filter(({ status }) => status === 'fulfilled').length, 1);
  },

  async "keeps a session's runs in the order of the calls, though nobody awaits each"(kit) {
    const runs = await Promise.all(Array.from({ length: 20 }, () => kit.submit({ sessionId: 's' })));
    same((await kit.store.list({ sessionId: 's' })).reverse(), runs);
  },

  async 'lists newest first, by filter and in pages'(kit) {
    await kit.submit({ id: 'a', sessionId: 's', user: 'ann' });
    await kit.submit({ id: 'b', user: 'bob', agent: 'B' });
    await kit.submit({ id: 'c', sessionId: 's', user: 'ann', agent: 'B' });
    await kit.submit({ id: 'd' });
    await kit.store.update('b', set({ status: 'cancelled' }));
    const expected: [RunFilter, string][] = [
      [{}, 'dcba'],
      [{ status: 'queued' }, 'dca'],
      [{ agent: 'B' }, 'cb'],
      [{ user: 'ann' }, 'ca'],
      [{ sessionId: 's' }, 'ca'],
      [{ user: 'ann', agent: 'B', status: 'queued' }, 'c'],
      [{ limit: 2 }, 'dc'],
      [{ limit: 1, before: 'c' }, 'b'],
      [{ status: 'queued', before: 'b' }, 'a'],
    ];
    for (const [filter, ids] of expected) {
      same([filter, (await kit.store.list(filter)).map((run) => run.id).join('')], [filter, ids]);
    }
  },

  async 'deletes a session with its runs and journals, and nothing else'(kit) {
    const gone = await kit.submit({ sessionId: 's', user: 'ann' }, [entry('0')]);
    const kept = await kit.submit({}, [entry('1')]);
    await kit.store.deleteSession('s');
    same(await kit.store.list({}), [kept]);
    same(await kit.store.read(gone.id), []);
    same(await kit.store.read(kept.id), [entry('1')]);
    await kit.submit({ sessionId: 's', user: 'bob' });
  },

  async 'makes the conversation of finished runs only, without forks or storage'(kit) {
    await kit.complete([
      [entry('a'), entry('fork', { depth: 1 })],
      [entry('set', { type: 'set' }), entry('b')],
    ]);
    await kit.complete([[entry('failed')]], 'failed');
    await kit.complete([[entry('step', { type: 'done', depth: -1 })], [entry('c', { type: 'reply' })]]);
    await kit.complete([[entry('waiting')]], 'waiting');
    same(await kit.store.conversation('s'), [entry('a'), entry('b'), entry('c', { type: 'reply' })]);
  },

  async 'starts the conversation at the last replacement, unless asked for the whole'(kit) {
    const replace = (key: string, depth = 0) => entry(key, { type: 'replace', depth });
    const keys = async (whole: boolean) => (await kit.store.conversation('s', whole)).map(({ key }) => key).join('');
    await kit.complete([[entry('a'), replace('B')]]);
    await kit.complete([[replace('C')], [entry('d'), replace('E'), entry('f')], [entry('g')]]);
    await kit.complete([[replace('failed')]], 'failed');
    await kit.complete([[entry('h'), replace('fork', 1)]]);
    same([await keys(false), await keys(true)], ['Efgh', 'aBCdEfgh']);
  },
};
