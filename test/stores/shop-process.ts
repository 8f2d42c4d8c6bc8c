// A process that runs the shop on a store until it is told to stop.
import { Heddle } from 'heddle';
import { postgresStore, type PostgresStoreOptions } from 'heddle/postgres';
import { sqliteStore } from 'heddle/sqlite';
import { Clerk, clerkModel, Ledger, shop } from './shop';

export interface ShopSetup {
  readonly folder: string;
  readonly store: string | PostgresStoreOptions;
  readonly execute?: boolean;
  /** Resolves each run's token from its user. */
  readonly resolveSecrets?: boolean;
  /** Runs this input, reports the outcome and then leaves the process to end by itself, without `close()`. */
  readonly once?: string;
}

async function main(setup: ShopSetup) {
  const resolver = { resolve: ({ user }: { user?: string }) => ({ token: `resolved-secret-of-${user}` }) };
  const app = await Heddle.create(shop(new Ledger(setup.folder), setup.resolveSecrets ? resolver : undefined), {
    model: clerkModel(),
    store: typeof setup.store === 'string' ? sqliteStore(setup.store) : postgresStore(setup.store),
    execute: setup.execute,
  });
  if (setup.once === undefined) {
    // A SQLite worker has nothing else to keep it alive.
    process.once('disconnect', () => process.exit(1));
    process.once('SIGTERM', () => void app.close().then(() => process.channel?.unref()));
  }
  process.send!('ready');
  if (setup.once !== undefined) console.log(await app.agent(Clerk).run(setup.once));
}

main(JSON.parse(process.argv[2])).catch((error) => {
  console.log(`${error.name}: ${error.message}`);
  process.exit(1);
});
