import { type DynamicModule, Inject, Module, Optional, type Provider, Scope } from '@nestjs/common';
import { INQUIRER, ModulesContainer } from '@nestjs/core';
import { HeddleApp } from '../../app/heddle-app';
import { misuse } from '../../runtime/errors';
import { AgentRef } from '../../runtime/runs/agent-ref';
import type { Class } from '../../schema/schema';
import { agentTokens } from './injections';
import { NestHost } from './nest-host';
import { HEDDLE_MODEL, HEDDLE_OPTIONS, type HeddleModuleAsyncOptions, type HeddleModuleOptions } from './options';

/**
 * Nest initialises the modules farthest from the root first and destroys them last, and a global one counts as the
 * farthest. This one is nearer than the root, so runs resume after every provider is up and drain before any goes down.
 */
@Module({})
class HeddleRunsModule {
  constructor(
    @Optional() @Inject(NestHost) private readonly host: NestHost,
    @Inject(ModulesContainer) modules: ModulesContainer,
  ) {
    if (!host)
      throw misuse('HeddleModule has no options. Import HeddleModule.forRoot({ ... }), once, in the root module.');
    for (const module of modules.values()) if (module.metatype === HeddleRunsModule) module.distance = -1;
  }

  onModuleInit(): Promise<void> {
    return this.host.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.host.close();
  }
}

/** Nest would advise adding `AgentRef` to the providers. Being transient, this is made only for a class that asks. */
const NAMELESS_AGENT: Provider = {
  provide: AgentRef,
  scope: Scope.TRANSIENT,
  inject: [INQUIRER],
  useFactory(asker?: object) {
    const name = asker?.constructor.name ?? 'A provider';
    throw misuse(`${name} injects an AgentRef without saying which agent. Add @InjectAgent(TheAgent).`);
  },
};

/** Runs Heddle inside a Nest app. Import it once: `HeddleApp` and `@InjectAgent` then work in every module. */
@Module({ imports: [HeddleRunsModule] })
export class HeddleModule {
  constructor(@Optional() @Inject(NestHost) private readonly host: NestHost) {}

  static forRoot(options: HeddleModuleOptions = {}): DynamicModule {
    return HeddleModule.forRootAsync({ useFactory: () => options });
  }

  /** Makes the options from other providers, such as a `ConfigService`. */
  static forRootAsync({ imports = [], inject, useFactory }: HeddleModuleAsyncOptions): DynamicModule {
    const providers: Provider[] = [
      { provide: HEDDLE_OPTIONS, inject, useFactory },
      { provide: HEDDLE_MODEL, useValue: null },
      {
        provide: NestHost,
        inject: [HEDDLE_OPTIONS, HEDDLE_MODEL, ModulesContainer],
        useFactory: (options: HeddleModuleOptions, model: null, modules: ModulesContainer) =>
          new NestHost(options, model, modules, HeddleModule),
      },
      { provide: HeddleApp, inject: [NestHost], useFactory: (host: NestHost) => host.app },
      NAMELESS_AGENT,
    ];
    return {
      module: HeddleModule,
      global: true,
      imports,
      // Getters, because Nest reads these when every file has loaded, and only then are all the injections known.
      get providers() {
        return [...providers, ...[...agentTokens()].map(([agent, token]) => agentProvider(agent!, token))];
      },
      get exports() {
        return [NestHost, HeddleApp, AgentRef, ...agentTokens().values()];
      },
    };
  }

  onModuleInit(): Promise<void> {
    return this.host.open();
  }
}

function agentProvider(agent: Class, provide: symbol): Provider {
  return { provide, inject: [NestHost], useFactory: ({ app }: NestHost) => new AgentRef(app.runner, agent, true) };
}
