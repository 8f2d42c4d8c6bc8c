import type { Provider, Token } from '../../decorators/module';
import type { Problem } from '../../errors/startup-error';
import type { Class } from '../../schema/schema';

export interface ContainerOptions {
  /** Visible everywhere, unless a module sees another provider of the same token. */
  readonly globals: readonly Provider[];
  /** Each replaces its token's provider wherever that is declared. */
  readonly overrides?: readonly Provider[];
  /** The value for `@InjectAgent(type)`. It is asked for before the agent exists, so it must be lazy. */
  agentRef(type: Class): unknown;
  /** Asked for the tokens that no module provides. It may throw or return undefined when it has none. */
  readonly outside?: { get(token: Token): unknown };
}

export interface ModuleInfo {
  readonly name: string;
  readonly type?: Class;
  readonly global: boolean;
  readonly imports: ModuleInfo[];
  /** The tokens of its own providers that importers see. */
  readonly exports: Set<Token>;
  /** The imported modules whose exports it passes on. */
  readonly reexports: ModuleInfo[];
  readonly providers: Map<Token, ProviderInfo>;
}

export interface ProviderInfo {
  readonly token: Token;
  /** The class that is constructed, or else the token if that is a class. */
  readonly type?: Class;
  readonly module: ModuleInfo;
  readonly isAgent: boolean;
  readonly recipe: Recipe;
}

/** Any form of provider, reduced to what it needs and how it is made from that. */
export interface Recipe {
  readonly dependencies: readonly Dependency[];
  /** Mistakes in the declaration itself. A recipe that has any is never made. */
  readonly flaws: readonly Problem[];
  /** Takes one value per dependency. The result is boxed so that an instance with a `then` is not awaited. */
  make(values: readonly unknown[]): Made | Promise<Made>;
}

export interface Made {
  readonly instance: unknown;
}

export interface Dependency {
  readonly token: Token;
  readonly optional: boolean;
  /** It wants the agent's handle, not the instance, and so is no edge in the order of construction. */
  readonly agent: boolean;
  /** Lazy, because naming a parameter takes a parse of its class. */
  site(): Site;
}

/** A place that asks for something, such as `Orders.constructor` and `parameter 0 ("db")`. */
export interface Site {
  readonly where: string;
  readonly subject: string;
}
