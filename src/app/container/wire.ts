import type { Problem } from '../../errors/startup-error';
import { postOrder } from './post-order';
import type { Registry } from './registry';
import { nameOf } from './tokens';
import type { Dependency, ModuleInfo, ProviderInfo } from './types';

/** A provider that can be made, and the provider behind each of its dependencies. */
export interface Step {
  readonly provider: ProviderInfo;
  readonly sources: readonly (ProviderInfo | undefined)[];
  /** The sources that must exist first. */
  readonly needs: readonly ProviderInfo[];
}

export interface Wiring {
  /** Dependencies first, without the providers that have a problem. */
  readonly steps: readonly Step[];
  readonly problems: readonly Problem[];
}

/** Matches every dependency to a provider and finds the order of construction. */
export function wire(registry: Registry, modules: readonly ModuleInfo[]): Wiring {
  const problems = registry.unmatchedOverrides();
  const steps = new Map<ProviderInfo, Step>();
  const broken = new Set<ProviderInfo>();

  for (const provider of registry.providers) {
    const { dependencies, flaws } = provider.recipe;
    const sources = dependencies.map(({ token }) => registry.lookup(token, provider.module));
    const unmet = dependencies.flatMap((dependency, index) => check(dependency, sources[index], provider, registry));
    const needs = sources.filter((source, index): source is ProviderInfo => !!source && !dependencies[index].agent);
    steps.set(provider, { provider, sources, needs });
    if (flaws.length + unmet.length > 0) broken.add(provider);
    problems.push(...flaws, ...unmet);
  }

  // Where no dependency decides the order, global modules go first and imported ones before their importers.
  const starts = [registry.builtIn, ...modules.filter((module) => module.global), ...modules];
  const providers = postOrder(starts, (module) => module.imports).flatMap((module) => [...module.providers.values()]);
  const cyclic = new Set<ProviderInfo>();
  const order = postOrder(
    providers,
    (provider) => steps.get(provider)?.needs ?? [],
    (from, to, members) => {
      broken.add(from);
      // One report for a knot of cycles, rather than one for each edge in it.
      if (cyclic.has(from) || cyclic.has(to)) return;
      const cycle = members();
      for (const member of cycle) cyclic.add(member);
      problems.push(cycleProblem(cycle));
    },
  );
  return { problems, steps: order.flatMap((provider) => (broken.has(provider) ? [] : (steps.get(provider) ?? []))) };
}

function check(wanted: Dependency, source: ProviderInfo | undefined, by: ProviderInfo, registry: Registry): Problem[] {
  if (source ? source.isAgent || !wanted.agent : wanted.optional) return [];
  const { where, subject } = wanted.site();
  const name = nameOf(wanted.token);
  if (source) {
    const fix = `List ${name} in the "agents" of a module, or inject it without @InjectAgent.`;
    return [{ where, what: `${subject} has @InjectAgent(${name}), but that is a provider, not an agent.`, fix }];
  }
  const { what, fix } = registry.explainMissing(wanted.token, by.module, wanted.agent ? 'agents' : 'providers');
  return [{ where, what: `${subject} cannot be injected in ${by.module.name}: ${what}`, fix }];
}

function cycleProblem(cycle: readonly ProviderInfo[]): Problem {
  const [first] = cycle;
  const path = [...cycle, first].map(({ token }) => nameOf(token)).join(' -> ');
  const lazily = cycle.some(({ isAgent }) => isAgent) ? ' An agent injected with @InjectAgent makes no cycle.' : '';
  return {
    where: `${nameOf(first.token)} in ${first.module.name}`,
    what: `circular dependency: ${path}.`,
    fix: `Remove one of these dependencies, for instance by moving what they share into a new provider.${lazily}`,
  };
}
