import { agentOptionsOf, type FeatureSource } from '../decorators/agent';
import { onMetadata } from '../decorators/on';
import type { AgentDefinition } from '../runtime/agent-definition';
import type { RunEvent } from '../runtime/events';
import { type Feature, outputChecks } from '../runtime/feature';
import { Listeners } from '../runtime/listeners';
import type { Class } from '../schema/schema';
import type { Assembly } from './assembly';
import type { Container, ModuleInfo, ProviderInfo } from './container/container';

type Hooks = Pick<AgentDefinition, 'listeners' | 'features' | 'wrapModel' | 'wrapTool' | 'wrapAgent'>;

const HOOKS = ['wrapModel', 'wrapTool', 'wrapAgent', 'attach', 'checkOutput', 'redactEvent', 'sessionDeleted'] as const;

/** The features and `@On` handlers of an app, and which agents each applies to. */
export class FeatureSet {
  private readonly forAll: (() => unknown)[];
  private readonly forAgent = new Map<ProviderInfo, (() => unknown)[]>();
  private general?: object[];

  /** Adds the feature classes to the container, so it comes before anything is constructed. */
  constructor(
    private readonly container: Container,
    features: readonly FeatureSource[],
  ) {
    const adopt = (sources: readonly FeatureSource[], module: ModuleInfo): (() => unknown)[] =>
      sources.map((source) => {
        if (typeof source !== 'function') return () => source ?? null;
        const provider = container.lookup(source as Class, module) ?? container.adopt(source as Class, module);
        return () => container.instanceOf(provider);
      });
    this.forAll = adopt(features, container.modules[0]);
    for (const agent of container.providers.filter((provider) => provider.isAgent)) {
      this.forAgent.set(agent, adopt(agentOptionsOf(agent.token as Class)?.features ?? [], agent.module));
    }
  }

  /** With no agent, what applies to them all. */
  hooksFor(agent: ProviderInfo | undefined, where: string, assembly: Assembly): Hooks {
    const listed = [
      ...this.check(this.forAll, 'Heddle.create', assembly),
      ...this.check((agent && this.forAgent.get(agent)) ?? [], where, assembly),
    ];
    const features = [...new Set(listed)];
    const listeners = new Listeners();
    for (const host of new Set([...features, ...this.generalListeners(), agent && this.container.instanceOf(agent)])) {
      for (const [member, types] of handlersOf(host)) {
        const handle = (event: RunEvent): unknown =>
          (host as Record<string, (event: RunEvent) => unknown>)[member](event);
        for (const type of types) listeners.add(type, handle);
      }
    }
    if (assembly.hooks.listener) listeners.add('*', assembly.hooks.listener);
    return {
      listeners,
      features,
      wrapModel: features.flatMap((feature) => feature.wrapModel?.bind(feature) ?? []),
      wrapTool: features.flatMap((feature) => feature.wrapTool?.bind(feature) ?? []),
      wrapAgent: [...outputChecks(features), ...features.flatMap((feature) => feature.wrapAgent?.bind(feature) ?? [])],
    };
  }

  /** The providers whose handlers hear every agent: all but the agents and the features that agents list. */
  private generalListeners(): object[] {
    if (!this.general) {
      const scoped = new Set(
        [...this.forAgent].flatMap(([agent, features]) => [
          this.container.instanceOf(agent),
          ...features.map((get) => get()),
        ]),
      );
      const instances = this.container.providers.map((provider) => this.container.instanceOf(provider));
      this.general = instances.filter(
        (instance): instance is object => !scoped.has(instance) && handlersOf(instance).size > 0,
      );
    }
    return this.general;
  }

  private check(sources: readonly (() => unknown)[], where: string, assembly: Assembly): Feature[] {
    return sources.flatMap((get, index) => {
      const feature = get() as Feature | null | undefined;
      if (feature && (HOOKS.some((hook) => feature[hook]) || handlersOf(feature).size > 0)) return [feature];
      // Undefined is a class that a problem of its own kept from being constructed.
      if (feature !== undefined) {
        const what = `item ${index} of "features" has no wrapModel, wrapTool, wrapAgent or @On method.`;
        assembly.report(
          where,
          what,
          'List a feature class or instance, and look for a circular file import if it is one.',
        );
      }
      return [];
    });
  }
}

function handlersOf(host: unknown): ReturnType<typeof onMetadata.of> {
  const type = typeof host === 'object' ? host?.constructor : undefined;
  return typeof type === 'function' ? onMetadata.of(type as Class) : new Map();
}
