import { createApp } from './app/create-app';
import type { HeddleApp } from './app/heddle-app';
import type { BootHooks, HeddleOptions } from './app/options';
import type { DynamicModule } from './decorators/module';
import type { Model } from './llm/model';
import { resolveModel } from './providers/resolve-model';
import type { Class } from './schema/schema';

/** Resolves `'provider/id'` once for each app, since a model holds its client. */
export function realModels(): BootHooks['model'] {
  const byName = new Map<string, Model>();
  return (model) => {
    if (typeof model !== 'string') return model;
    if (!byName.has(model)) byName.set(model, resolveModel(model));
    return byName.get(model)!;
  };
}

/** The entry point. */
export const Heddle = {
  /** Builds and starts an app. Throws a `StartupError` that lists every wiring mistake. */
  create(module: Class | DynamicModule, options: HeddleOptions = {}): Promise<HeddleApp> {
    return createApp(module, options, { model: realModels() });
  },
};
