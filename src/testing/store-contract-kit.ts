import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { Clock } from '../journal/clock';
import type { Entry } from '../journal/entry';
import type { RunRecord } from '../journal/run-record';
import type { Claim, Store } from '../journal/store';

const PATIENCE_MS = 15_000;
/** How long to wait for something that must not happen. */
const QUIET_MS = 120;

/** NUL, lone surrogates, quotes, wildcards, and more than an index entry can hold. */
export const AWKWARD_TEXTS = [
  'a\0b',
  'a\0c',
  '\ud800',
  '\udc00',
  '\\ud800',
  `'"; --%_$1 heddle.runs`,
  '__proto__',
  '',
  '🧵é',
  Array.from({ length: 300 }, (_, index) => Math.sin(index).toString(36)).join(''),
];

export type Check = (kit: ContractKit) => Promise<void>;

/** What one check works with. `store` is open and empty. */
export class ContractKit {
  store!: Store;
  private readonly opened = new Set<Store>();
  private readonly held: Claim[] = [];
  private readonly releases = new Map<Claim, () => void>();
  private holding = false;
  private ending = false;

  constructor(private readonly connect: () => Store) {}

  /** Opens a store object on the same data, as another process would. */
  async open(): Promise<Store> {
    const store = this.connect();
    await store.open(new Clock());
    this.opened.add(store);
    return store;
  }

  async close(store: Store): Promise<void> {
    this.opened.delete(store);
    await store.dispatcher.stop();
    await store.close();
  }

  async end(): Promise<void> {
    this.ending = true;
    const stopped = [...this.opened].map((store) => store.dispatcher.stop());
    for (const release of this.releases.values()) release();
    await Promise.all(stopped);
    for (const store of this.opened) await store.close();
  }

  /** Submits a queued run, in a session of its own unless one is named. */
  async submit(fields: Partial<RunRecord> = {}, entries?: readonly Entry[]): Promise<RunRecord> {
    const run = record(fields);
    await this.store.submit(run, entries);
    return run;
  }

  /** The next claim that the dispatcher makes. Its `advance` stays pending until `release`. */
  async claim(): Promise<Claim> {
    if (!this.holding) {
      this.holding = true;
      await this.store.dispatcher.start(async (claimNext) => {
        const claim = await claimNext();
        if (!claim || this.ending) return;
        this.held.push(claim);
        await new Promise<void>((resolve) => this.releases.set(claim, resolve));
      });
    }
    await until('a run is claimed', () => this.held.length > 0);
    return this.held.shift()!;
  }

  /** Ends the claim's `advance`, after changing the run if `fields` are given. */
  async release(claim: Claim, fields?: Partial<RunRecord>): Promise<void> {
    if (fields) await claim.update(set(fields));
    this.releases.get(claim)!();
  }

  async expectNoClaim(): Promise<void> {
    await quiet();
    assert.deepEqual(this.held, [], 'No run should have been claimed.');
  }

  /** Takes a run of session `s` through a claim that writes `batches`. */
  async complete(batches: Entry[][], status: RunRecord['status'] = 'finished'): Promise<RunRecord> {
    const run = await this.submit({ sessionId: 's' });
    const claim = await this.claim();
    for (const batch of batches) await claim.append(batch, false);
    await this.release(claim, { status });
    return run;
  }
}

export function record(fields: Partial<RunRecord> = {}): RunRecord {
  const id = fields.id ?? randomUUID();
  const now = Date.now();
  const times = { createdAt: now, updatedAt: now };
  return { id, sessionId: id, agent: 'A', status: 'queued', ...times, state: { input: '1' }, ...fields };
}

export function entry(key: string, fields: Partial<Entry> = {}): Entry {
  return { type: 'append', key, name: '', data: '{"b":1,"a":"\\u0000"}', depth: 0, at: 1_800_000_000_123, ...fields };
}

export function set(fields: Partial<RunRecord>): (run: RunRecord) => RunRecord {
  return (run) => ({ ...run, ...fields });
}

/** Compares as JSON, since a record may come from another realm, and an `undefined` field need not be kept. */
export function same(actual: unknown, expected: unknown): void {
  const plain = (value: unknown): unknown => JSON.parse(JSON.stringify([value]));
  assert.deepEqual(plain(actual), plain(expected));
}

export function fails(action: () => unknown, code: string): Promise<void> {
  return assert.rejects(async () => action(), { code });
}

export function quiet(): Promise<void> {
  return setTimeout(QUIET_MS);
}

export async function until(what: string, condition: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await condition())) {
    assert.ok(performance.now() < deadline, `Timed out waiting until ${what}.`);
    await setTimeout(2);
  }
}
