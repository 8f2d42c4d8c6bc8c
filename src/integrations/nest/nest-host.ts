import type { ModulesContainer } from '@nestjs/core';
import { assembleApp, type EmptyApp, emptyApp } from '../../app/create-app';
import type { HeddleApp } from '../../app/heddle-app';
import { isNestModule } from '../../app/container/tokens';
import type { BootHooks } from '../../app/options';
import { moduleMetadataOf } from '../../decorators/module';
import { type Problem, StartupError } from '../../errors/startup-error';
import { toError } from '../../errors/to-error';
import { realModels } from '../../heddle';
import type { Model } from '../../llm/model';
import type { Class } from '../../schema/schema';
import { NestProviders } from './nest-providers';
import type { HeddleModuleOptions } from './options';
import { isTestingModule, unlessHosted } from './test-models';

/**
 * Takes a Heddle app through Nest's startup. The app can be injected from the first, and is assembled once Nest has
 * constructed every provider. A testing module that is never initialised does that at its first run.
 */
export class NestHost {
  readonly app: HeddleApp;
  private readonly empty: EmptyApp;
  private readonly hooks: BootHooks;
  private readonly override: Model | string | null;
  private checks?: (() => unknown)[] = [];
  private opening?: Promise<void>;
  private readying?: Promise<void>;

  constructor(
    private readonly options: HeddleModuleOptions,
    override: Model | string | null,
    private readonly modules: ModulesContainer,
    private readonly own: Class,
  ) {
    const real = realModels();
    const guarded = override === null && isTestingModule(modules);
    this.override = override === 'real' ? null : override;
    this.hooks = { model: (model) => (guarded ? unlessHosted(real(model)) : real(this.override ?? model)) };
    this.empty = emptyApp(options, this.hooks);
    this.app = this.empty.app;
    this.app.runner.host = this;
  }

  whenAssembled(check: () => unknown): unknown {
    return this.checks ? void this.checks.push(check) : check();
  }

  /** Checks the wiring and opens the store. */
  open(): Promise<void> {
    return (this.opening ??= this.assemble().then(() =>
      this.orClose(this.app.runner.store.open(this.empty.environment.clock)),
    ));
  }

  /** Initialises what Heddle constructed, after which runs can start. */
  ready(): Promise<void> {
    return (this.readying ??= this.open().then(() => {
      // An onModuleInit that runs an agent must not wait for itself.
      this.app.runner.host = undefined;
      return this.orClose(this.app.assembly.container.init());
    }));
  }

  /** Picks up the unfinished runs in the store. */
  async start(): Promise<void> {
    await this.ready();
    await this.orClose(this.app.runner.start());
  }

  async close(): Promise<void> {
    const opened = await this.opening?.then(
      () => true,
      () => false,
    );
    if (opened) await this.app.close({ timeoutMs: this.options.closeTimeoutMs });
  }

  private async assemble(): Promise<void> {
    const container = new NestProviders(this.modules, this.own);
    const { agents: _agents, modules: _modules, closeTimeoutMs: _timeout, ...shared } = this.options;
    const options = { ...shared, model: this.override ?? shared.model, container };
    const problems: Problem[] = [];
    try {
      await assembleApp(container.rootModule(this.options), options, this.hooks, this.empty);
    } catch (error) {
      if (!(error instanceof StartupError)) throw error;
      problems.push(...error.problems.map(inNestTerms));
    }
    container.checkInjectedAgents((agent) => this.empty.agents.has(agent));
    const own = await this.ownProblems();
    problems.push(...container.problems, ...own);
    container.reported = true;
    if (problems.length === 0) return;
    await this.app.assembly.container.destroy().catch(() => {});
    throw new StartupError('the Nest app', problems);
  }

  private async ownProblems(): Promise<Problem[]> {
    const problems: Problem[] = [];
    const { checks = [] } = this;
    this.checks = undefined;
    for (const check of checks) {
      try {
        await check();
      } catch (error) {
        const fix = 'Under Nest, that is "agents" in HeddleModule.forRoot.';
        if (error instanceof StartupError) problems.push(...error.problems.map(inNestTerms));
        else problems.push({ where: 'app.agent or a handler', what: toError(error).message, fix });
      }
    }
    if ([...this.modules.values()].filter(({ metatype }) => metatype === this.own).length > 1) {
      const fix = 'Call forRoot once, in the root module. Other modules list their agents in "providers".';
      problems.push({ where: 'HeddleModule', what: 'it is imported more than once.', fix });
    }
    for (const { metatype } of this.modules.values()) {
      // One that has both decorators is meant for both.
      if (!moduleMetadataOf(metatype) || isNestModule(metatype)) continue;
      const fix = 'Move it from "imports" to "modules" in HeddleModule.forRoot, or use the @Module() of Nest.';
      problems.push({ where: metatype.name, what: "it has Heddle's @Module, which Nest does not read.", fix });
    }
    return problems;
  }

  private async orClose(work: Promise<void>): Promise<void> {
    try {
      await work;
    } catch (error) {
      await this.app.close({ timeoutMs: 0 }).catch(() => {});
      throw error;
    }
  }
}

function inNestTerms({ where, what, fix }: Problem): Problem {
  const reword = (text: string): string =>
    text
      .replace('Heddle.create', 'HeddleModule.forRoot')
      .replace('container, execute', 'execute, agents, modules, closeTimeoutMs')
      .replace(', and the outside container has none', '');
  return { where: reword(where), what: reword(what), fix: reword(fix) };
}
