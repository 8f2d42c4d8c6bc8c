import { types } from 'node:util';
import { moduleMetadataOf, type Token } from '../../decorators/module';
import type { Problem } from '../../errors/startup-error';
import { isObject } from '../../schema/values';
import { classRecipe } from './class-recipe';
import { CIRCULAR_IMPORT_FIX, isClass, isToken, nameOf } from './tokens';
import type { Dependency, ModuleInfo, ProviderInfo, Recipe } from './types';

const FORMS = ['useValue', 'useClass', 'useFactory', 'useExisting'];

/** The token of a provider as written, or the reason why the entry is no provider. */
export function tokenOf(entry: unknown, where: string): { token: Token } | Problem {
  if (entry === undefined) return { where, what: 'the entry is undefined.', fix: CIRCULAR_IMPORT_FIX };
  const module = isObject(entry) ? entry.module : entry;
  if (isClass(module) && (module !== entry || moduleMetadataOf(module))) {
    return { where, what: `${nameOf(module)} is a module.`, fix: 'Move it to "imports".' };
  }
  if (isClass(entry)) return { token: entry };
  if (!isObject(entry) || !('provide' in entry)) {
    const fix = `List a class, or an object with "provide" and one of ${FORMS.join(', ')}.`;
    return { where, what: `${nameOf(entry)} is not a provider.`, fix };
  }
  if (isToken(entry.provide)) return { token: entry.provide };
  return { where, what: `"provide" is ${nameOf(entry.provide)}.`, fix: fixFor(entry.provide, 'Give it a token.') };
}

/** Reads an entry that `tokenOf` accepted. One that is malformed still holds its token, so it is reported only once. */
export function readProvider(token: Token, entry: unknown, module: ModuleInfo, isAgent: boolean): ProviderInfo {
  const written = isObject(entry) ? entry : { useClass: entry };
  const type = [written.useClass, token].find(isClass);
  return { token, type, module, isAgent, recipe: recipeOf(written, `${nameOf(token)} in ${module.name}`, isAgent) };
}

export function valueRecipe(instance: unknown): Recipe {
  return { dependencies: [], flaws: [], make: () => ({ instance }) };
}

function recipeOf(written: Record<string, unknown>, where: string, isAgent: boolean): Recipe {
  const malformed = (what: string, fix: string) => ({ ...valueRecipe(undefined), flaws: [{ where, what, fix }] });
  const forms = FORMS.filter((form) => form in written);
  if (forms.length !== 1) {
    const what = forms.length === 0 ? 'nothing says how to make it.' : `it has ${forms.join(' and ')}.`;
    return malformed(what, `Give it exactly one of ${FORMS.join(', ')}.`);
  }
  const [form] = forms;
  const value = written[form];
  const wrong = (expected: string) => malformed(`${form} is ${nameOf(value)}.`, fixFor(value, `Give it ${expected}.`));
  if ('scope' in written) return malformed('it has a scope.', 'Providers are singletons: keep per-run data on ctx.');
  if (form !== 'useFactory' && written.inject !== undefined) {
    return malformed(`"inject" has no effect beside ${form}.`, 'Remove it, or make the value with useFactory.');
  }

  if (form === 'useValue') return types.isPromise(value) ? factoryRecipe(() => value, [], where) : valueRecipe(value);
  if (form === 'useClass') return isClass(value) ? classRecipe(value, isAgent) : wrong('a class');
  if (form === 'useExisting') {
    if (!isToken(value)) return wrong('a token');
    const dependency = { token: value, optional: false, agent: false, site: () => ({ where, subject: form }) };
    return { dependencies: [dependency], flaws: [], make: ([instance]) => ({ instance }) };
  }
  if (typeof value !== 'function') return wrong('a function');
  const inject = written.inject ?? [];
  if (!Array.isArray(inject)) return malformed(`"inject" is ${nameOf(inject)}.`, 'Give it an array of tokens.');
  if (inject.length === 0 && value.length > 0) {
    return malformed('the factory has parameters, but nothing is injected.', 'List their tokens in "inject".');
  }
  return factoryRecipe((...values) => value.apply(written, values), inject, where);
}

function factoryRecipe(factory: (...values: unknown[]) => unknown, inject: unknown[], where: string): Recipe {
  const dependencies: Dependency[] = [];
  const flaws: Problem[] = [];
  for (const [index, entry] of inject.entries()) {
    const { token, optional } = isObject(entry) ? entry : { token: entry, optional: false };
    const subject = `inject[${index}]`;
    if (isToken(token)) {
      dependencies.push({ token, optional: optional === true, agent: false, site: () => ({ where, subject }) });
    } else {
      flaws.push({ where, what: `${subject} is ${nameOf(token)}.`, fix: fixFor(token, 'Give it a token.') });
    }
  }
  return { dependencies, flaws, make: async (values) => ({ instance: await factory(...values) }) };
}

function fixFor(value: unknown, otherwise: string): string {
  return value === undefined ? CIRCULAR_IMPORT_FIX : otherwise;
}
