import type { ModulesContainer } from '@nestjs/core';
import { nameOf } from '../../app/container/tokens';
import { agentOptionsOf } from '../../decorators/agent';
import { agentInjectionsOf } from '../../decorators/inject';
import type { DynamicModule, Provider, Token } from '../../decorators/module';
import { onMetadata } from '../../decorators/on';
import { toolMetadata } from '../../decorators/tool';
import type { Problem } from '../../errors/startup-error';
import type { Class } from '../../schema/schema';
import { tellHeddle } from './injections';
import type { HeddleModuleOptions } from './options';

type NestModule = NonNullable<ReturnType<ModulesContainer['get']>>;
type Wrapper = NonNullable<ReturnType<NestModule['providers']['get']>>;

/** Nest's providers as Heddle's outside container. Nest keeps their lifecycle, and only singletons are lent. */
export class NestProviders {
  readonly problems = new Set<Problem>();
  /** The startup report has been made, so a later problem is thrown to whoever asked for the provider. */
  reported = false;
  private readonly byToken = new Map<unknown, Wrapper[]>();
  private readonly lent = new Map<Token, Wrapper>();
  private readonly refused = new Set<Wrapper>();

  constructor(
    private readonly modules: ModulesContainer,
    private readonly own: Class,
  ) {}

  get(token: Token): unknown {
    const wrappers = this.lent.has(token) ? [this.lent.get(token)!] : (this.byToken.get(token) ?? []);
    // Every module has a ModuleRef of its own, for one.
    const own = wrappers.find(({ host }) => host?.metatype === this.own);
    if (own) return own.instance;
    const instances = new Set(wrappers.map((wrapper) => this.singleton(wrapper)));
    if (instances.size > 1) this.ambiguous(token, wrappers);
    return [...instances][0];
  }

  /** The Heddle module that holds the listed agents, and Nest's agents, tool providers and `@On` handlers. */
  rootModule(options: HeddleModuleOptions): DynamicModule {
    const agents = new Set(options.agents);
    const providers: Provider[] = [];
    const wrappers = this.wrappers((module) => [module.providers, module.controllers]);
    for (const wrapper of wrappers)
      this.byToken.set(wrapper.token, [...(this.byToken.get(wrapper.token) ?? []), wrapper]);

    for (const wrapper of wrappers) {
      const type = classOf(wrapper);
      const agent = [wrapper.token, type].find((one) => typeof one === 'function' && agentOptionsOf(one as Class));
      const listens = type && onMetadata.of(type).size > 0;
      // A scoped tool provider does no harm until an agent lists it.
      const hasTools = type && toolMetadata.of(type).size > 0 && isSingleton(wrapper);
      if (wrapper.isAlias || !(agent || listens || hasTools)) continue;
      if (agent) agents.add(agent as Class);
      if (agent && this.byToken.get(wrapper.token)!.length > 1) this.get(wrapper.token as Token);
      const loan = Symbol(nameOf(wrapper.token));
      this.lent.set(loan, wrapper);
      providers.push({ provide: (agent as Class | undefined) ?? Symbol(loan.description), useExisting: loan });
    }

    const classes = [...agents].filter((agent) => typeof agent === 'function');
    const features = [options, ...classes.map(agentOptionsOf)].flatMap((owner) => owner?.features ?? []);
    for (const type of [...classes, ...features]) if (typeof type === 'function') tellHeddle(type as Class);
    const module = Object.defineProperty(class {}, 'name', { value: 'the Nest app' });
    return { module, imports: options.modules, providers, agents: [...agents] };
  }

  /** Reports each `@InjectAgent` in Nest's classes that names no agent of this app. */
  checkInjectedAgents(has: (agent: Class) => boolean): void {
    const wrappers = this.wrappers((module) => [module.providers, module.controllers, module.injectables]);
    for (const type of new Set(wrappers.flatMap((wrapper) => classOf(wrapper) ?? []))) {
      for (const { key, agent } of agentInjectionsOf(type)) {
        if (agent && has(agent)) continue;
        const fix = agent
          ? `Add ${agent.name} to "agents" in HeddleModule.forRoot, and give it @Agent().`
          : 'For an agent that is declared later or in a circular file import, write @InjectAgent(() => Agent).';
        const where = `${type.name}.${typeof key === 'number' ? 'constructor' : String(key)}`;
        this.problems.add({ where, what: `@InjectAgent(${agent?.name}) names no agent of this app.`, fix });
      }
    }
  }

  private wrappers(pick: (module: NestModule) => ReadonlyMap<unknown, Wrapper>[]): Wrapper[] {
    return [...this.modules.values()].flatMap(pick).flatMap((wrappers) => [...wrappers.values()]);
  }

  private singleton(wrapper: Wrapper): unknown {
    if (isSingleton(wrapper)) return wrapper.instance;
    const name = nameOf(wrapper.token);
    const scope = wrapper.isTransient ? 'transient' : 'request-scoped, itself or through a provider that it injects';
    const fix = wrapper.isTransient
      ? `Remove the scope, or use ${name} from a singleton in a Nest module's "providers".`
      : 'Give Heddle a singleton that reads the user from ctx.user and credentials from ctx.secrets: ' +
        'a run can outlive its request, and go on in another process.';
    const what = `it is ${scope}, but Heddle would share one instance between all runs and users.`;
    this.refuse(wrapper, { where: `${name} in ${wrapper.host?.name}`, what, fix });
    // The app will not start. A stand-in lets the other checks go on, with no second report of this provider.
    return Object.create((classOf(wrapper)?.prototype as object | undefined) ?? Object.prototype);
  }

  private ambiguous(token: Token, wrappers: readonly Wrapper[]): void {
    this.refuse(wrappers[0], {
      where: nameOf(token),
      what: `${wrappers.map(({ host }) => host?.name).join(' and ')} each provide their own, so Heddle cannot choose.`,
      fix: 'Provide it in one module and export it from there, or give each a token of its own.',
    });
  }

  private refuse(wrapper: Wrapper, problem: Problem): void {
    if (this.reported) throw new Error(`${problem.what} ${problem.fix}`);
    if (!this.refused.has(wrapper)) this.problems.add(problem);
    this.refused.add(wrapper);
  }
}

function isSingleton(wrapper: Wrapper): boolean {
  return !wrapper.isTransient && wrapper.isDependencyTreeStatic();
}

/** Asks the instance nothing, since a provider may be a proxy that throws outside a request. */
function classOf(wrapper: Wrapper): Class | undefined {
  const instance: unknown = isSingleton(wrapper) ? wrapper.instance : undefined;
  const made = typeof instance === 'object' && instance !== null;
  const declared = wrapper.inject ? wrapper.token : wrapper.metatype;
  const type = made ? (Object.getPrototypeOf(instance) as object | null)?.constructor : declared;
  return typeof type === 'function' ? (type as Class) : undefined;
}
