import { join } from 'node:path';
import { Heddle, type HeddleApp, type HeddleOptions, type Store } from 'heddle';
import { type Child, Processes, until } from './processes';
import { clerkModel, Ledger, shop } from './shop';
import type { ShopSetup } from './shop-process';
import { tempFolder } from './temp-file';

/** The apps and child processes of one test, all on one store. */
export class ShopSite {
  readonly ledger = new Ledger(tempFolder());
  private readonly processes = new Processes();
  private readonly apps: HeddleApp[] = [];

  constructor(
    private readonly address: ShopSetup['store'],
    private readonly makeStore: () => Store,
  ) {}

  /** An app in this process. */
  async app(options: HeddleOptions = {}): Promise<HeddleApp> {
    const app = await Heddle.create(shop(this.ledger), { model: clerkModel(), store: this.makeStore(), ...options });
    this.apps.push(app);
    return app;
  }

  spawn(setup: Partial<ShopSetup> = {}, wrapper?: string[]): Child {
    const full: ShopSetup = { folder: this.ledger.folder, store: this.address, ...setup };
    return this.processes.start(join(__dirname, 'shop-process.ts'), full, wrapper);
  }

  async worker(setup?: Partial<ShopSetup>): Promise<Child> {
    const child = this.spawn(setup);
    await child.ready;
    return child;
  }

  noted(what: string): Promise<void> {
    return until(() => this.ledger.effects().includes(what));
  }

  /** Runs a test on this site, and clears up after it. */
  async use(body: (site: this) => Promise<void>): Promise<void> {
    try {
      await body(this);
    } finally {
      this.ledger.openGate();
      await this.processes.killAll();
      await Promise.all(this.apps.map((app) => app.close()));
    }
  }
}
