import { createApp } from '../app/create-app';
import type { HeddleApp } from '../app/heddle-app';
import type { HeddleOptions } from '../app/options';
import { Module, type ModuleMetadata, type Provider, type Token } from '../decorators/module';
import { HeddleError } from '../errors/heddle-error';
import { realModels } from '../heddle';
import type { Model } from '../llm/model';
import type { RuntimeTool } from '../runtime/agent-definition';
import type { EventOf, EventType, RunEvent } from '../runtime/events';
import type { RunContext } from '../runtime/run-context';
import type { Class } from '../schema/schema';
import { MockModel } from './mock-model';

/** An app that records its events. */
export interface TestingApp extends HeddleApp {
  readonly events: RunEvent[];
  eventsOf<Type extends EventType>(type: Type): EventOf<Type>[];
}

/** Stands in for every real model, so that a test cannot spend money by accident. */
export const NO_MODEL: Model = {
  provider: 'mock',
  id: 'none',
  generate() {
    const message =
      'A test asked a model, but has none. Call .overrideModel(mockModel([...])), or .useRealModels() to reach a real one.';
    return Promise.reject(new HeddleError('NO_TEST_MODEL', message, { fatal: true }));
  },
};

/** Says what to replace in an app before it is built. */
export class TestingModuleBuilder {
  readonly #metadata: ModuleMetadata;
  readonly #options: HeddleOptions;
  readonly #overrides: Provider[] = [];
  readonly #tools = new Map<string, RuntimeTool['execute']>();
  #model?: Model | string;
  #real = false;

  constructor(metadata: ModuleMetadata, options: HeddleOptions) {
    this.#metadata = metadata;
    this.#options = options;
  }

  /** Replaces a provider in whichever module declares it. */
  overrideProvider(provide: Token) {
    const use = (provider: Provider): TestingModuleBuilder => {
      this.#overrides.push(provider);
      return this;
    };
    return {
      useValue: (useValue: unknown) => use({ provide, useValue }),
      useClass: (useClass: Class) => use({ provide, useClass }),
      useFactory: (options: { factory: (...args: never[]) => unknown; inject?: readonly Token[] }) =>
        use({ provide, useFactory: options.factory, inject: options.inject }),
    };
  }

  /** Replaces every model: the app's, and those that agents, subgraphs and requests name. */
  overrideModel(model: Model | string): this {
    this.#model = model;
    return this;
  }

  /** Replaces the body of a tool. Its schema, validation and approval stay. */
  overrideTool<Args = Record<string, unknown>>(name: string, execute: (args: Args, ctx: RunContext) => unknown): this {
    this.#tools.set(name, execute as RuntimeTool['execute']);
    return this;
  }

  /** Lets the app reach the models that it names. */
  useRealModels(): this {
    this.#real = true;
    return this;
  }

  async compile(): Promise<TestingApp> {
    class TestingModule {}
    Module(this.#metadata)(TestingModule);
    const real = realModels();
    const { model: given } = this.#options;
    // A model that the test itself passes has been asked for.
    const allowed = (model: Model | string): boolean => this.#real || model === given || model instanceof MockModel;
    const events: RunEvent[] = [];

    const options = { ...this.#options, model: this.#model ?? given ?? (this.#real ? undefined : NO_MODEL) };
    const app = await createApp(TestingModule, options, {
      model: (model) => real(this.#model ?? (allowed(model) ? model : NO_MODEL)),
      overrides: this.#overrides,
      toolOverrides: this.#tools,
      listener: (event) => events.push(event),
    });
    const eventsOf = <Type extends EventType>(type: Type) =>
      events.filter((event) => event.type === type) as unknown as EventOf<Type>[];
    return Object.assign(app, { events, eventsOf });
  }
}

/** The entry point for tests. */
export const Test = {
  /** `options` are those of `Heddle.create`. */
  createTestingModule(metadata: ModuleMetadata, options: HeddleOptions = {}): TestingModuleBuilder {
    return new TestingModuleBuilder(metadata, options);
  },
};
