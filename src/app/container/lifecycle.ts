import type { OnModuleDestroy, OnModuleInit } from '../../decorators/module';
import { HeddleError } from '../../errors/heddle-error';
import { toError } from '../../errors/to-error';

type Hooks = Partial<OnModuleInit & OnModuleDestroy>;

/** Runs the two hooks, once for each instance however many tokens it has. */
export class Lifecycle {
  private readonly names = new Map<Hooks, string>();
  private readonly initialised = new Set<Hooks>();
  private starting?: Promise<void>;
  private stopping?: Promise<void>;

  /** Instances are added dependencies first. */
  add(instance: unknown, name: string): void {
    if (instance && !this.names.has(instance)) this.names.set(instance, name);
  }

  init(): Promise<void> {
    return (this.starting ??= this.initAll());
  }

  /** Only the first call reports failures; later ones wait for it. */
  destroy(): Promise<void> {
    if (this.stopping) return this.stopping.catch(() => {});
    return (this.stopping = this.stop());
  }

  private async stop(): Promise<void> {
    await this.starting?.catch(() => {});
    const failures = await this.destroyAll();
    if (failures.length === 0) return;
    const errors = failures.map(({ error }) => error);
    const cause = errors.length === 1 ? errors[0] : new AggregateError(errors);
    const message = [...failures.map(({ text }) => text), 'Every other onModuleDestroy has run.'].join('\n');
    throw new HeddleError('MODULE_DESTROY', message, { cause });
  }

  private async initAll(): Promise<void> {
    for (const [instance, name] of this.names) {
      if (typeof instance.onModuleInit !== 'function') continue;
      try {
        await instance.onModuleInit();
        this.initialised.add(instance);
      } catch (cause) {
        const later = (await this.destroyAll()).map(({ text }) => `While closing again, ${text}`);
        const message = [`${name}.onModuleInit failed: ${toError(cause).message}`, ...later].join('\n');
        throw new HeddleError('MODULE_INIT', message, { cause, fatal: true });
      }
    }
  }

  private async destroyAll(): Promise<{ text: string; error: unknown }[]> {
    const failures = [];
    const instances = [...this.names].reverse();
    this.names.clear();
    for (const [instance, name] of instances) {
      // Without an onModuleInit an instance is live from its construction, like a pool that a factory opened.
      const live = this.initialised.has(instance) || typeof instance.onModuleInit !== 'function';
      if (!live || typeof instance.onModuleDestroy !== 'function') continue;
      try {
        await instance.onModuleDestroy();
      } catch (error) {
        failures.push({ text: `${name}.onModuleDestroy failed: ${toError(error).message}`, error });
      }
    }
    return failures;
  }
}
