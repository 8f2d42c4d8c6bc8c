import assert from 'node:assert/strict';
import type { Store } from '../journal/store';
import { AWKWARD_TEXTS, type Check, entry, fails, record, same, set, until } from './store-contract-kit';

/** For stores that are `durable`. */
export const DURABLE_CHECKS: Record<string, Check> = {
  async 'picks up queued, running and timed runs after a restart'(kit) {
    await kit.submit({ id: 'running' });
    const running = await kit.claim();
    await running.append([entry('0')], true);
    await kit.submit({ id: 'timed' });
    const timed = await kit.claim();
    const stopping = kit.store.dispatcher.stop();
    await kit.release(timed, { status: 'waiting', wakeAt: Date.now() + 200 });
    await kit.release(running);
    await stopping;
    await kit.submit({ id: 'queued' });
    await kit.close(kit.store);

    const store = await kit.open();
    const takenOver = new Map<string, boolean>();
    await store.dispatcher.start(async (claimNext) => {
      const claim = await claimNext();
      await claim?.update(set({ status: 'finished' }));
      if (claim) takenOver.set(claim.run.id, claim.takenOver);
    });
    await until('three runs have finished', () => takenOver.size === 3);
    same(Object.fromEntries(takenOver), { queued: false, running: true, timed: false });
    same(await store.read('running'), [entry('0')]);
  },
};

/** For stores that have `watch`. */
export const SHARED_CHECKS: Record<string, Check> = {
  async 'advances a run that another process submits, and lets that process cancel it'(kit) {
    const other = await kit.open();
    const claiming = kit.claim();
    const run = record();
    await other.submit(run);
    const claim = await claiming;
    await claim.append([entry('0')], false);
    same(await other.read(run.id), [entry('0')]);
    await other.update(run.id, set({ status: 'cancelled' }));
    await fails(() => claim.append([], false), 'FENCED');
  },

  async 'advances each session in one process at a time, in order'(kit) {
    const stores = [kit.store, await kit.open(), await kit.open()];
    const log = new Map<string, string[]>(['s', 't', 'u'].map((session) => [session, []]));
    const advanceOn = (store: Store) =>
      store.dispatcher.start(async (claimNext) => {
        for (let claim = await claimNext(); claim; claim = await claimNext()) {
          log.get(claim.run.sessionId)!.push(claim.run.state.input);
          await claim.append([entry('0')], false);
          await claim.update(set({ status: 'finished' }));
        }
      });
    await Promise.all(stores.map(advanceOn));
    const inputs = ['0', '1', '2', '3', '4', '5'];
    for (const input of inputs) {
      const store = stores[Number(input) % stores.length];
      await Promise.all([...log.keys()].map((sessionId) => store.submit(record({ sessionId, state: { input } }))));
    }
    await until('every run has finished', async () => (await kit.store.list({ status: 'finished' })).length === 18);
    same([...log.values()], [inputs, inputs, inputs]);
  },

  async 'tells a watcher of changes and deletion in another process, until it stops'(kit) {
    const other = await kit.open();
    const run = await kit.submit();
    const calls = { stopped: 0, watching: 0 };
    const stop = await other.watch!(run.id, { changed: () => calls.stopped++, events() {} });
    const stopLater = await other.watch!(run.id, { changed: () => calls.watching++, events() {} });
    stop();
    for (const act of [() => kit.store.update(run.id, set({ updatedAt: 1 })), () => kit.store.deleteSession(run.id)]) {
      calls.watching = 0;
      await act();
      await until('the watcher hears', () => calls.watching > 0);
    }
    stopLater();
    assert.equal(calls.stopped, 0);
  },

  async 'delivers events of any size to other processes, in order and before the next change'(kit) {
    if (!kit.store.publish) return;
    const other = await kit.open();
    const { id } = await kit.submit();
    const claim = await kit.claim();
    const heard: string[] = [];
    const echoed: string[] = [];
    let heardByChange = 0;
    await other.watch!(id, { changed: () => (heardByChange = heard.length), events: (batch) => heard.push(...batch) });
    await kit.store.watch!(id, { changed() {}, events: (events) => echoed.push(...events) });
    const events = [...AWKWARD_TEXTS, 'twice', 'twice', 'aaa'.repeat(30_000), '🧵'.repeat(9000), 'last'];
    for (const event of events) kit.store.publish(id, event);
    kit.store.publish('another run', 'not for this watcher');
    await claim.update(set({ status: 'finished' }));
    await until('the change has followed the events', () => heardByChange >= events.length);
    same(heard, events);
    same(echoed, []);
  },
};
