import type { LoadHook, ResolveHook } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Program } from './compile';
import { isEsm } from './module-format';
import { type ResolveSource, sourceResolver } from './resolve-source';

// These run in the thread that Node keeps for module hooks.

let files: Program['files'];
let resolveSource: ResolveSource;

export function initialize(program: Program): void {
  files = program.files;
  resolveSource = sourceResolver(program);
}

export const resolve: ResolveHook = (specifier, context, next) => {
  const source = resolveSource(specifier, pathOf(context.parentURL));
  return next(source ? pathToFileURL(source).href : specifier, context);
};

export const load: LoadHook = (url, context, next) => {
  const path = pathOf(url);
  const source = files.get(path);
  if (source === undefined) return next(url, context);
  return isEsm(path) ? { format: 'module', source, shortCircuit: true } : { format: 'commonjs', shortCircuit: true };
};

function pathOf(url: string | undefined): string {
  return url?.startsWith('file:') ? fileURLToPath(url) : '';
}
