import { types } from 'node:util';
import { moduleMetadataOf, type ModuleMetadata, type Token } from '../../decorators/module';
import type { Problem } from '../../errors/startup-error';
import type { Class } from '../../schema/schema';
import { isObject } from '../../schema/values';
import { tokenOf } from './read-provider';
import { CIRCULAR_IMPORT_FIX, isClass, isNestModule, isToken, nameOf } from './tokens';
import type { ModuleInfo } from './types';

type Declare = (token: Token, entry: unknown, module: ModuleInfo, isAgent: boolean) => void;
type Lists = Record<keyof ModuleMetadata, unknown[]>;

export function emptyModule(name: string, type?: Class, global = false): ModuleInfo {
  return { name, type, global, imports: [], exports: new Set(), reexports: [], providers: new Map() };
}

/** Finds every module under the root, which comes first, and declares their providers. */
export function scanModules(root: unknown, declare: Declare, problems: Problem[]): ModuleInfo[] {
  // Keyed by the entry itself, so that each `forRoot(...)` result is a module of its own.
  const found = new Map<unknown, ModuleInfo>();
  const visit = (entry: unknown, where: string) => {
    const module = found.get(entry) ?? moduleOf(entry);
    if (module) found.set(entry, module);
    else problems.push({ where, ...whyNoModule(entry) });
    return module;
  };
  if (!visit(root, 'The root module')) return [emptyModule('the root module')];

  // A Map's iterator also reaches the entries that are added on the way.
  for (const [entry, module] of found) {
    const lists = listsOf(entry, module, problems);
    for (const [index, imported] of lists.imports.entries()) {
      const child = visit(imported, `${module.name}.imports[${index}]`);
      if (child) module.imports.push(child);
    }
    declareProviders(module, lists, declare, problems);
    for (const [index, exported] of lists.exports.entries()) {
      const problem = addExport(module, exported, found.get(exported));
      if (problem) problems.push({ where: `${module.name}.exports[${index}]`, ...problem });
    }
  }
  return [...found.values()];
}

function moduleOf(entry: unknown): ModuleInfo | undefined {
  if (isClass(entry) && moduleMetadataOf(entry)) return emptyModule(nameOf(entry), entry);
  if (!isObject(entry) || !isClass(entry.module)) return undefined;
  return emptyModule(nameOf(entry.module), entry.module, entry.global === true);
}

function whyNoModule(entry: unknown): Omit<Problem, 'where'> {
  if (entry === undefined) return { what: 'the module is undefined.', fix: CIRCULAR_IMPORT_FIX };
  if (types.isPromise(entry)) {
    return { what: 'a promise is not a module.', fix: 'Await it first, or move the waiting into an async useFactory.' };
  }
  if (isClass(entry) && isNestModule(entry)) {
    const fix =
      'Import it in a Nest app that has HeddleModule.forRoot from heddle/nest, or use the @Module() of heddle.';
    return { what: `${nameOf(entry)} is a Nest module.`, fix };
  }
  const fix = isClass(entry)
    ? 'Give it the @Module() of heddle, or move it to "providers" or "agents" if it is one of those.'
    : 'Use a class with @Module(), or a dynamic module: { module: TheClass, providers, exports }.';
  return { what: `${nameOf(entry)} is not a module.`, fix };
}

function listsOf(entry: unknown, module: ModuleInfo, problems: Problem[]): Lists {
  const lists: Lists = { imports: [], providers: [], agents: [], exports: [] };
  const { module: _type, global: _global, ...dynamic } = isObject(entry) ? entry : ({} as Record<string, unknown>);
  const declared = module.type && moduleMetadataOf(module.type);
  for (const [key, list] of [...Object.entries(declared ?? {}), ...Object.entries(dynamic)]) {
    const where = `${module.name}.${key}`;
    if (!Object.hasOwn(lists, key)) {
      problems.push({ where, what: 'a module has no such list.', fix: `Use ${Object.keys(lists).join(', ')}.` });
    } else if (Array.isArray(list)) {
      lists[key as keyof Lists] = lists[key as keyof Lists].concat(list);
    } else if (list !== undefined) {
      problems.push({ where, what: `it is ${nameOf(list)}, not an array.`, fix: 'Put the entries in an array.' });
    }
  }
  return lists;
}

function declareProviders(module: ModuleInfo, lists: Lists, declare: Declare, problems: Problem[]): void {
  const entries = new Map<Token, unknown>();
  const agents = new Set(lists.agents);
  // The last entry for a token wins, so a dynamic module replaces its class's defaults.
  for (const key of ['providers', 'agents'] as const) {
    for (const [index, entry] of lists[key].entries()) {
      const where = `${module.name}.${key}[${index}]`;
      const read = tokenOf(entry, where);
      if (!('token' in read)) problems.push(read);
      else if (key === 'agents' && !isClass(entry)) {
        problems.push({ where, what: 'an agent must be a class.', fix: 'Move this entry to "providers".' });
      } else if (key === 'providers' || !entries.has(read.token)) entries.set(read.token, entry);
    }
  }
  for (const [token, entry] of entries) declare(token, entry, module, agents.has(token));
  // As in Nest, the module class is constructed too, so it can inject and have hooks.
  if (module.type && !entries.has(module.type)) declare(module.type, module.type, module, false);
}

function addExport(module: ModuleInfo, entry: unknown, same?: ModuleInfo): Omit<Problem, 'where'> | undefined {
  const token = isObject(entry) ? (entry.provide ?? entry.module) : entry;
  if (token === undefined && !isObject(entry)) return { what: 'the entry is undefined.', fix: CIRCULAR_IMPORT_FIX };
  if (isToken(token) && module.providers.has(token)) {
    module.exports.add(token);
    return undefined;
  }
  // A class stands for every import of it, and a dynamic module that was imported for itself alone.
  const exact = isObject(entry) && same && module.imports.includes(same);
  const passedOn = exact ? [same] : module.imports.filter((imported) => imported.type === token);
  module.reexports.push(...passedOn);
  if (passedOn.length > 0) return undefined;

  const name = nameOf(token ?? entry);
  const isModule = isClass(token) && moduleMetadataOf(token);
  return {
    what: `${name} is exported, but ${module.name} ${isModule ? 'does not import' : 'does not provide'} it.`,
    fix: isModule
      ? `Add ${name} to "imports".`
      : `Add ${name} to "providers" or "agents". If it comes from an imported module, export that module instead.`,
  };
}
