import type { FactoryProvider, ModuleMetadata } from '@nestjs/common';
import type { HeddleOptions } from '../../app/options';
import type { DynamicModule } from '../../decorators/module';
import type { Class } from '../../schema/schema';

/** The options of `Heddle.create`, and what its root module would list. */
export interface HeddleModuleOptions extends Omit<HeddleOptions, 'container'> {
  /** They can inject the providers of any Nest module. An agent in a Nest module's `providers` needs no entry here. */
  readonly agents?: readonly Class[];
  /** Heddle modules to import. */
  readonly modules?: readonly (Class | DynamicModule)[];
  /** Cuts the draining at shutdown short, like `timeoutMs` of `app.close()`. */
  readonly closeTimeoutMs?: number;
}

export interface HeddleModuleAsyncOptions
  extends Pick<ModuleMetadata, 'imports'>, Pick<FactoryProvider<HeddleModuleOptions>, 'inject' | 'useFactory'> {}

export const HEDDLE_OPTIONS = Symbol('HEDDLE_OPTIONS');

/**
 * For tests: `overrideProvider(HEDDLE_MODEL).useValue(model)` replaces every model that the app would use, and
 * `useValue('real')` lets it reach them.
 */
export const HEDDLE_MODEL = Symbol('HEDDLE_MODEL');
