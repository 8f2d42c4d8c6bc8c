import type { Class } from '../schema/schema';

/** What a provider is asked for by: a class, an abstract class, a string or a symbol. */
export type Token<T = unknown> = (abstract new (...args: never[]) => T) | string | symbol;

export interface ValueProvider {
  readonly provide: Token;
  readonly useValue: unknown;
}

export interface ClassProvider {
  readonly provide: Token;
  readonly useClass: Class;
}

export interface FactoryProvider {
  readonly provide: Token;
  // A method signature, so that a factory may declare any parameter types.
  useFactory(...dependencies: unknown[]): unknown;
  readonly inject?: readonly (Token | { readonly token: Token; readonly optional?: boolean })[];
}

export interface ExistingProvider {
  readonly provide: Token;
  readonly useExisting: Token;
}

/** How the singleton behind a token is made. A bare class is its own token. */
export type Provider = Class | ValueProvider | ClassProvider | FactoryProvider | ExistingProvider;

/** The argument of `@Module`. */
export interface ModuleMetadata {
  readonly imports?: readonly (Class | DynamicModule)[];
  readonly providers?: readonly Provider[];
  readonly agents?: readonly Class[];
  /** This module's providers and agents that importers may inject, and imported modules to pass on. */
  readonly exports?: readonly (Token | Provider | DynamicModule)[];
}

/** A module configured by its importer. Its lists are added to those of the class's `@Module`. */
export interface DynamicModule extends ModuleMetadata {
  readonly module: Class;
  /** Makes the exports visible to every module, without an import. */
  readonly global?: boolean;
}

/** Called once at startup, after the same hook of the provider's dependencies. */
export interface OnModuleInit {
  onModuleInit(): unknown;
}

/** Called once when the app closes, before the same hook of the provider's dependencies. */
export interface OnModuleDestroy {
  onModuleDestroy(): unknown;
}

const modules = new WeakMap<object, ModuleMetadata>();

/** Groups providers and agents. Only what it exports is visible to the modules that import it. */
export function Module(metadata: ModuleMetadata = {}): ClassDecorator {
  return (target) => {
    modules.set(target, metadata);
  };
}

/** What `@Module` recorded on this class. */
export function moduleMetadataOf(type: object): ModuleMetadata | undefined {
  return modules.get(type);
}
