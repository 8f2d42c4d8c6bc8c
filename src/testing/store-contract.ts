import type { Store } from '../journal/store';
import { CLAIM_CHECKS } from './store-contract-claims';
import { type Check, ContractKit } from './store-contract-kit';
import { RECORD_CHECKS } from './store-contract-records';
import { DURABLE_CHECKS, SHARED_CHECKS } from './store-contract-sharing';

/** Makes an empty place for data, and returns a function that makes a store on it, as each process would. */
export type StoreSetup = () => (() => Store) | Promise<() => Store>;

/**
 * What every store must do, for any runner: `for (const { name, run } of storeContract(setup)) test(name, run)`.
 * Restarts are checked only for a `durable` store, and sharing only for one with `watch`.
 */
export function storeContract(setup: StoreSetup): { readonly name: string; readonly run: () => Promise<void> }[] {
  const group = (prefix: string, checks: Record<string, Check>, applies: (store: Store) => boolean) =>
    Object.entries(checks).map(([name, check]) => ({
      name: prefix + name,
      async run(): Promise<void> {
        const kit = new ContractKit(await setup());
        try {
          kit.store = await kit.open();
          if (applies(kit.store)) await check(kit);
        } finally {
          await kit.end();
        }
      },
    }));
  return [
    ...group('', { ...RECORD_CHECKS, ...CLAIM_CHECKS }, () => true),
    ...group('if durable, ', DURABLE_CHECKS, (store) => store.durable),
    ...group('if shared, ', SHARED_CHECKS, (store) => store.watch !== undefined),
  ];
}
