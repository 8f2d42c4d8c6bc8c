import assert from 'node:assert/strict';
import { type Check, entry, fails, quiet, same, set, until } from './store-contract-kit';

export const CLAIM_CHECKS: Record<string, Check> = {
  async 'claims a queued run as running, and keeps its appends in order'(kit) {
    const run = await kit.submit({}, [entry('first')]);
    const claim = await kit.claim();
    same([claim.run, claim.takenOver], [{ ...run, status: 'running' }, false]);
    same(await kit.store.get(run.id), claim.run);
    const entries = Array.from({ length: 24 }, (_, index) => entry(String(index)));
    for (let at = 0; at < entries.length; at += 2) await claim.append(entries.slice(at, at + 2), at % 4 === 0);
    await claim.append([], false);
    const large = entry('large', { data: JSON.stringify('é'.repeat(1_000_000)) });
    await claim.append([large], true);
    same(await kit.store.read(run.id), [entry('first'), ...entries, large]);
  },

  async 'keeps a claim through an update that leaves the run running'(kit) {
    const { id } = await kit.submit();
    const claim = await kit.claim();
    await kit.store.update(id, set({ updatedAt: 7 }));
    await claim.append([entry('0')], false);
    assert.equal((await claim.update((run) => run)).updatedAt, 7);
  },

  async 'fences a claim once its run is cancelled, even if the run is queued again'(kit) {
    const { id } = await kit.submit();
    const claim = await kit.claim();
    for (const status of ['cancelled', 'queued'] as const) {
      await kit.store.update(id, set({ status }));
      await fails(() => claim.append([entry('late')], true), 'FENCED');
      await fails(() => claim.append([], false), 'FENCED');
      await fails(() => claim.update(set({ status: 'finished' })), 'FENCED');
    }
    same(await kit.store.read(id), []);
  },

  async 'fences a claim once its session is deleted'(kit) {
    const run = await kit.submit();
    const claim = await kit.claim();
    await kit.store.deleteSession(run.sessionId);
    const next = await kit.submit();
    await fails(() => claim.append([entry('late')], false), 'FENCED');
    await fails(() => claim.update(set({})), 'FENCED');
    same(await kit.store.read(next.id), []);
  },

  async 'wakes a session again that was left running, as a takeover that fences the old claim'(kit) {
    const { id } = await kit.submit();
    const seen: boolean[] = [];
    let late: (() => unknown) | undefined;
    await kit.store.dispatcher.start(async (claimNext) => {
      const claim = await claimNext();
      if (!claim) return;
      await claim.append([entry(String(seen.length))], false);
      seen.push(claim.takenOver);
      late ??= () => claim.append([entry('late')], false);
      if (seen.length === 1) throw new Error('The store was down.');
      await fails(late, 'FENCED');
      await claim.update(set({ status: 'finished' }));
    });
    await until('the run has finished', async () => (await kit.store.get(id))?.status === 'finished');
    same(seen, [false, true]);
    same(await kit.store.read(id), [entry('0'), entry('1')]);
  },

  async 'advances the runs of a session one at a time and in order, beside other sessions'(kit) {
    for (const id of ['a', 'b', 'c']) await kit.submit({ id, sessionId: 's' });
    const first = await kit.claim();
    await kit.submit({ id: 'other' });
    same([first.run.id, (await kit.claim()).run.id], ['a', 'other']);
    await kit.store.update('b', set({ status: 'cancelled' }));
    await first.update(set({ status: 'finished' }));
    await kit.expectNoClaim();
    await kit.release(first);
    assert.equal((await kit.claim()).run.id, 'c');
  },

  async 'lets no run overtake one that waits, and wakes that one when it is queued again'(kit) {
    const waiting = await kit.complete([[entry('0')]], 'waiting');
    await kit.submit({ sessionId: 's' });
    await kit.expectNoClaim();
    await kit.store.update(waiting.id, set({ status: 'queued' }));
    const claim = await kit.claim();
    same([claim.run.id, claim.takenOver], [waiting.id, false]);
    await claim.append([entry('1')], false);
    same(await kit.store.read(waiting.id), [entry('0'), entry('1')]);
  },

  async 'wakes the next run when the one that waits is cancelled'(kit) {
    const waiting = await kit.complete([], 'waiting');
    const next = await kit.submit({ sessionId: 's' });
    await kit.store.update(waiting.id, set({ status: 'cancelled' }));
    assert.equal((await kit.claim()).run.id, next.id);
  },

  async 'wakes a waiting run at its time, and holds nothing else up until then'(kit) {
    const { id } = await kit.submit();
    await kit.release(await kit.claim(), { status: 'waiting', wakeAt: Date.now() + 1e12 });
    await kit.expectNoClaim();
    await kit.store.update(id, set({ status: 'queued' }));
    const claim = await kit.claim();
    const wakeAt = Date.now() + 150;
    await kit.release(claim, { status: 'waiting', wakeAt });
    assert.equal((await kit.claim()).run.id, id);
    assert.ok(Date.now() >= wakeAt);
  },

  async 'moves a retried run to the end of its session'(kit) {
    const failed = await kit.complete([[entry('retried')]], 'failed');
    const waiting = await kit.complete([[entry('later')]], 'waiting');
    await kit.store.update(failed.id, set({ status: 'queued' }));
    await kit.store.update(waiting.id, set({ status: 'queued' }));
    for (const { id } of [waiting, failed]) {
      const claim = await kit.claim();
      assert.equal(claim.run.id, id);
      await kit.release(claim, { status: 'finished' });
    }
    same(await kit.store.conversation('s'), [entry('later'), entry('retried')]);
  },

  async 'waits in stop for the calls under way, and takes no more'(kit) {
    await kit.submit();
    const claim = await kit.claim();
    let stopped = false;
    const stopping = kit.store.dispatcher.stop().then(() => (stopped = true));
    const late = await kit.submit();
    await quiet();
    assert.equal(stopped, false);
    await kit.release(claim, { status: 'finished' });
    await stopping;
    assert.equal((await kit.store.get(late.id))?.status, 'queued');
  },
};
