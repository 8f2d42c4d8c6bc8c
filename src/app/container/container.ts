import type { Container as Injector } from 'inversify';
import type { DynamicModule, Token } from '../../decorators/module';
import { HeddleError } from '../../errors/heddle-error';
import type { Problem } from '../../errors/startup-error';
import { toError } from '../../errors/to-error';
import { misuse } from '../../runtime/errors';
import type { Class } from '../../schema/schema';
import { Lifecycle } from './lifecycle';
import { Registry } from './registry';
import { scanModules } from './scan-modules';
import { nameOf } from './tokens';
import type { ContainerOptions, Made, ModuleInfo, ProviderInfo } from './types';
import { wire, type Step, type Wiring } from './wire';

export type { ContainerOptions, ModuleInfo, ProviderInfo } from './types';

/**
 * An app's modules and singletons. Visibility and order are worked out here, so that all mistakes are known before
 * anything is constructed; inversify holds the singletons, one flat binding for each provider and no child containers.
 */
export class Container {
  readonly problems: Problem[] = [];
  /** The root comes first. */
  readonly modules: readonly ModuleInfo[];
  /** Those of every module, the module classes themselves and the globals, but not the outside container's. */
  readonly providers: readonly ProviderInfo[];

  private readonly registry: Registry;
  private readonly lifecycle = new Lifecycle();
  /** The binding of each provider that has been constructed. */
  private readonly bindings = new Map<ProviderInfo, symbol>();
  private wiring: Wiring = { steps: [], problems: [] };
  private injector?: Injector;
  private instantiating?: Promise<void>;

  /** Checks all wiring and constructs nothing. Mistakes go to `problems`. */
  static plan(root: Class | DynamicModule, options: ContainerOptions): Container {
    return new Container(root, options);
  }

  private constructor(
    root: Class | DynamicModule,
    private readonly options: ContainerOptions,
  ) {
    this.registry = new Registry(options, this.problems);
    this.modules = scanModules(root, this.registry.declare.bind(this.registry), this.problems);
    this.registry.declareGlobals(this.modules);
    this.providers = this.registry.providers;
    this.rewire();
  }

  /** The provider that this module sees for the token. */
  lookup(token: Token, from: ModuleInfo): ProviderInfo | undefined {
    return this.registry.lookup(token, from);
  }

  /** Why `lookup` found nothing. `what` is a sentence that starts with the token's name. */
  explainMissing(token: Token, from: ModuleInfo): { what: string; fix: string } {
    return this.registry.explainMissing(token, from);
  }

  /** Adds a class provider to a module, unless the module already has it. */
  adopt(type: Class, into: ModuleInfo): ProviderInfo {
    const existing = into.providers.get(type);
    if (existing) return existing;
    if (this.instantiating) {
      throw misuse(`${nameOf(type)} comes too late: adopt it before instantiate().`);
    }
    const provider = this.registry.declare(type, type, into, false);
    this.rewire();
    return provider;
  }

  /** Constructs each singleton once, except those that have a problem or depend on one that has. */
  instantiate(): Promise<void> {
    return (this.instantiating ??= this.constructAll());
  }

  /** Undefined for a provider that was skipped. */
  instanceOf(provider: ProviderInfo): unknown {
    const binding = this.bindings.get(provider);
    return binding ? this.injector?.get<Made>(binding).instance : this.registry.borrowed.get(provider);
  }

  /** What the root module sees, or else any module's provider, exported or not. */
  get<T>(token: Token<T>): T {
    const [root] = this.modules;
    const provider = this.lookup(token, root) ?? this.registry.anywhere(token);
    if (!provider) {
      const { what, fix } = this.explainMissing(token, root);
      throw new HeddleError('UNKNOWN_PROVIDER', `${what} ${fix}`);
    }
    if (!this.exists(provider)) {
      const fix = 'Inject it rather than looking it up during startup, and fix any startup problem first.';
      throw new HeddleError('PROVIDER_NOT_READY', `${nameOf(token)} has not been constructed. ${fix}`);
    }
    return this.instanceOf(provider) as T;
  }

  /** Runs `onModuleInit`, dependencies first. If one fails, what has started is destroyed again. */
  init(): Promise<void> {
    return this.lifecycle.init();
  }

  /** Runs `onModuleDestroy` in reverse order, except on instances whose `onModuleInit` has not completed. */
  destroy(): Promise<void> {
    return this.lifecycle.destroy();
  }

  /** A new provider can settle earlier problems as well as add some, so the last wiring's are replaced. */
  private rewire(): void {
    const stale = new Set(this.wiring.problems);
    const kept = this.problems.splice(0).filter((problem) => !stale.has(problem));
    this.wiring = wire(this.registry, this.modules);
    for (const problem of [...kept, ...this.wiring.problems]) this.problems.push(problem);
  }

  private exists(provider: ProviderInfo): boolean {
    return this.bindings.has(provider) || this.registry.borrowed.has(provider);
  }

  private async constructAll(): Promise<void> {
    const inversify = await import('inversify');
    const injector = (this.injector = new inversify.Container({ defaultScope: 'Singleton' }));
    const borrowed = new Set(this.registry.borrowed.values());

    for (const step of this.wiring.steps) {
      if (!step.needs.every((need) => this.exists(need))) continue;
      const { provider } = step;
      const binding = Symbol();
      // A dynamic value whose dependencies already exist leaves inversify nothing to plan and nothing to recurse into.
      injector.bind<Made>(binding).toDynamicValue(() => provider.recipe.make(this.valuesFor(step)));
      try {
        const { instance } = await injector.getAsync<Made>(binding);
        this.bindings.set(provider, binding);
        if (!borrowed.has(instance)) this.lifecycle.add(instance, nameOf(provider.type ?? provider.token));
      } catch (error) {
        this.problems.push(constructionProblem(provider, toError(error)));
      }
    }
  }

  private valuesFor({ provider, sources }: Step): unknown[] {
    return provider.recipe.dependencies.map(({ token, agent }, index) => {
      const source = sources[index];
      return source && (agent ? this.options.agentRef(token as Class) : this.instanceOf(source));
    });
  }
}

function constructionProblem({ token, module }: ProviderInfo, error: Error): Problem {
  // A problem carries no cause, so the place of the throw is kept as text.
  const frame = error.stack?.match(/^\s+(at .+)$/m)?.[1];
  return {
    where: `${nameOf(token)} in ${module.name}`,
    what: `its constructor or factory threw ${error.name}: ${error.message}`,
    fix: `Fix the cause of that error${frame ? `, thrown ${frame}` : ''}.`,
  };
}
