import type { Token } from '../../decorators/module';
import type { Problem } from '../../errors/startup-error';
import { toError } from '../../errors/to-error';
import { readProvider, tokenOf, valueRecipe } from './read-provider';
import { emptyModule } from './scan-modules';
import { isClass, nameOf } from './tokens';
import type { ContainerOptions, ModuleInfo, ProviderInfo } from './types';

/** Holds the declared providers and knows which module sees which. */
export class Registry {
  readonly providers: ProviderInfo[] = [];
  /** The home of `options.globals`. */
  readonly builtIn = emptyModule('Heddle');
  /** The instances that the outside container owns. */
  readonly borrowed = new Map<ProviderInfo, unknown>();

  private readonly outside = emptyModule('the outside container');
  private readonly refusals = new Map<Token, string>();
  private readonly overrides = new Map<Token, unknown>();
  private readonly byToken = new Map<Token, ProviderInfo[]>();
  private readonly sources = new Map<ModuleInfo, Map<ModuleInfo, number>>();
  private globalModules: ModuleInfo[] = [];

  constructor(
    private readonly options: ContainerOptions,
    private readonly problems: Problem[],
  ) {
    for (const [token, entry] of this.entriesOf(options.overrides ?? [], 'overrides')) this.overrides.set(token, entry);
  }

  declare(token: Token, entry: unknown, module: ModuleInfo, isAgent: boolean): ProviderInfo {
    const provider = readProvider(token, this.overrides.get(token) ?? entry, module, isAgent);
    module.providers.set(token, provider);
    this.providers.push(provider);
    const others = this.byToken.get(token);
    if (others) others.push(provider);
    else this.byToken.set(token, [provider]);
    return provider;
  }

  /** Adds what every module sees, once all modules are known. */
  declareGlobals(modules: readonly ModuleInfo[]): void {
    this.globalModules = modules.filter((module) => module.global);
    for (const [token, entry] of this.entriesOf(this.options.globals, 'globals')) {
      this.declare(token, entry, this.builtIn, false);
    }
    for (const [token, entry] of this.overrides) {
      if (!this.byToken.has(token) && this.borrow(token)) this.declare(token, entry, this.builtIn, false);
    }
  }

  unmatchedOverrides(): Problem[] {
    return [...this.overrides.keys()]
      .filter((token) => !this.byToken.has(token))
      .map((token) => ({
        where: `overrideProvider(${nameOf(token)})`,
        what: `no module provides ${nameOf(token)}, so the override replaces nothing.`,
        fix: 'Check the token, or list the replacement in "providers" instead.',
      }));
  }

  /** The module's own provider, else the first import's, else a global one, else the outside container's. */
  lookup(token: Token, from: ModuleInfo): ProviderInfo | undefined {
    const own = from.providers.get(token);
    if (own) return own;
    const candidates = this.byToken.get(token);
    if (!candidates) return this.borrow(token);

    const sources = this.sourcesOf(from);
    let best = this.builtIn.providers.get(token);
    let bestRank = Infinity;
    for (const candidate of candidates) {
      const rank = sources.get(candidate.module) ?? Infinity;
      if (rank < bestRank && candidate.module.exports.has(token)) [best, bestRank] = [candidate, rank];
    }
    return best;
  }

  /** The token's provider in whichever module is nearest to the root, exported or not. */
  anywhere(token: Token): ProviderInfo | undefined {
    return this.byToken.get(token)?.[0];
  }

  explainMissing(token: Token, from: ModuleInfo, list = 'providers'): Omit<Problem, 'where'> {
    const name = nameOf(token);
    const homes = (this.byToken.get(token) ?? []).map((provider) => provider.module);
    const sources = this.sourcesOf(from);
    const home = homes.find((one) => sources.has(one)) ?? homes.find((one) => one.exports.has(token)) ?? homes[0];
    if (!home) return this.explainUnprovided(token, from, list);

    const exportIt = `Add ${name} to the exports of ${home.name}`;
    const importIt = `${home.name} to the imports of ${from.name}.`;
    if (sources.has(home)) {
      return { what: `${name} is provided by ${home.name}, which does not export it.`, fix: `${exportIt}.` };
    }
    if (this.imports(home, from)) {
      return {
        what: `${name} is provided by ${home.name}, and a module does not see the providers of its importers.`,
        fix: `Move ${name} to a module that exports it, and import that module in both ${from.name} and ${home.name}.`,
      };
    }
    if (home.exports.has(token)) {
      const what = `${name} is exported by ${home.name}, which ${from.name} does not import.`;
      return { what, fix: `Add ${importIt}` };
    }
    return {
      what: `${name} is provided by ${home.name}, which does not export it and which ${from.name} does not import.`,
      fix: `${exportIt}, and ${importIt}`,
    };
  }

  private explainUnprovided(token: Token, from: ModuleInfo, list: string): Omit<Problem, 'where'> {
    const name = nameOf(token);
    const refusal = this.refusals.get(token);
    const what = `${name} is not provided by any module${refusal ? `, and the outside container ${refusal}` : '.'}`;
    const twin = typeof token !== 'string' && [...this.byToken.keys()].some((other) => nameOf(other) === name);
    const hint = twin ? ` A different token is also named ${name}: check where each is imported from.` : '';
    const entry = isClass(token) ? name : `{ provide: ${name}, useValue: ... }`;
    return { what, fix: `Add ${entry} to the ${list} of ${from.name}, or import a module that exports it.${hint}` };
  }

  private imports(importer: ModuleInfo, module: ModuleInfo): boolean {
    const reached = new Set(importer.imports);
    for (const one of reached) for (const next of one.imports) reached.add(next);
    return reached.has(module);
  }

  /** The modules whose exports this one sees, each with its precedence. */
  private sourcesOf(module: ModuleInfo): Map<ModuleInfo, number> {
    const known = this.sources.get(module);
    if (known) return known;
    const ranks = new Map<ModuleInfo, number>();
    const pending = [...module.imports, ...this.globalModules].reverse();
    for (let source = pending.pop(); source; source = pending.pop()) {
      if (ranks.has(source)) continue;
      ranks.set(source, ranks.size);
      pending.push(...source.reexports.toReversed());
    }
    this.sources.set(module, ranks);
    return ranks;
  }

  private borrow(token: Token): ProviderInfo | undefined {
    const known = this.outside.providers.get(token);
    if (known || !this.options.outside) return known;
    let instance: unknown;
    try {
      instance = this.options.outside.get(token);
    } catch (error) {
      this.refusals.set(token, `said: ${toError(error).message}`);
      return undefined;
    }
    if (instance === undefined) {
      this.refusals.set(token, 'has none.');
      return undefined;
    }
    const type = isClass(token) ? token : undefined;
    const provider = { token, type, module: this.outside, isAgent: false, recipe: valueRecipe(instance) };
    this.outside.providers.set(token, provider);
    this.borrowed.set(provider, instance);
    return provider;
  }

  private entriesOf(providers: readonly unknown[], list: string): Map<Token, unknown> {
    const entries = new Map<Token, unknown>();
    for (const [index, entry] of providers.entries()) {
      const read = tokenOf(entry, `${list}[${index}]`);
      if ('token' in read) entries.set(read.token, entry);
      else this.problems.push(read);
    }
    return entries;
  }
}
