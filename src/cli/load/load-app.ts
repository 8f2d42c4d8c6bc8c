import { readFileSync, realpathSync, statSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { isObject } from '../../schema/values';
import type { HeddleOptions } from '../../app/options';
import { type DynamicModule, moduleMetadataOf } from '../../decorators/module';
import { HeddleError } from '../../errors/heddle-error';
import { toError } from '../../errors/to-error';
import type { Class } from '../../schema/schema';
import { type Flags, UsageError } from '../command';

type Root = Class | DynamicModule;

/** What `Heddle.create` would be given. */
export interface AppSource {
  readonly root: Root;
  readonly options: HeddleOptions;
}

/** Reads .env, loads the file, and lays the flags over its options. */
export async function loadApp(file: string, flags: Flags): Promise<AppSource> {
  if (!isFile(file)) throw new UsageError(`There is no file ${file}. Name the one that exports the app's module.`);
  if (isFile('.env')) {
    const variables = parseEnv(new TextDecoder().decode(readFileSync('.env')));
    for (const [name, value] of Object.entries(variables)) process.env[name] ??= value;
  }
  const exported = await exportsOf(file);
  const root = rootOf(exported, file);
  const given = (await exported.options) ?? {};
  if (!isObject(given)) {
    throw new HeddleError('APP_EXPORTS', `"options" in ${file} is no object. Export what you give Heddle.create.`);
  }
  const options: HeddleOptions = given;
  const model = flags.model ?? options.model;
  const store = flags.store ? (await import('../../integrations/sqlite')).sqliteStore(flags.store) : options.store;
  return { root, options: { ...options, model, store } };
}

export function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}

async function exportsOf(file: string): Promise<Record<string, unknown>> {
  try {
    const { importFile } = await import('./import-file');
    const exported = await importFile(realpathSync(file));
    return { ...(exported as object), ...(isModule(exported) && { default: exported }) };
  } catch (thrown) {
    if (thrown instanceof HeddleError) throw thrown;
    const { stack, message } = toError(thrown);
    const ownFrames = (stack ?? message).split('\n').filter((line) => !/^\s+at .*(node:|[\\/]cli[\\/])/.test(line));
    throw new HeddleError('APP_LOAD', `${file} threw while it was loading:\n${ownFrames.join('\n')}`, {
      cause: thrown,
    });
  }
}

function rootOf(exported: Record<string, unknown>, file: string): Root {
  const named = [exported.default, exported.AppModule].find(isModule);
  if (named) return named;
  const modules = Object.entries(exported).filter((entry): entry is [string, Root] => isModule(entry[1]));
  if (modules.length === 1) return modules[0][1];
  const what = modules.length === 0 ? 'no module' : `several modules (${modules.map(([name]) => name).join(', ')})`;
  const fix = "Export the root class with Heddle's @Module() as AppModule or as the default.";
  throw new HeddleError('APP_EXPORTS', `${file} exports ${what}. ${fix}`);
}

function isModule(value: unknown): value is Root {
  if (typeof value === 'function') return moduleMetadataOf(value) !== undefined;
  return isObject(value) && typeof value.module === 'function';
}
