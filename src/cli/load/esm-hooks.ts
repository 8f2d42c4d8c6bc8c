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
  return { format: 'module', source: isEsm(path) ? source : facade(path, source), shortCircuit: true };
};

/** Node would look for a CommonJS file's exports on the disk, where it is still TypeScript. */
function facade(path: string, code: string): string {
  const found = (pattern: RegExp): string[] => [...new Set(Array.from(code.matchAll(pattern), ([, text]) => text))];
  const names = found(/\bexports\.([\w$]+) =/g).filter((name) => name !== 'default');
  return [
    "import { createRequire } from 'node:module';",
    `const all = createRequire(import.meta.url)(${JSON.stringify(path)});`,
    'export default all;',
    ...names.map((name) => `const _${name} = all.${name}; export { _${name} as ${name} };`),
    ...found(/__exportStar\(require\(("[^"]+")\)/g).map((specifier) => `export * from ${specifier};`),
  ].join('\n');
}

function pathOf(url: string | undefined): string {
  return url?.startsWith('file:') ? fileURLToPath(url) : '';
}
