import Module, { createRequire, register } from 'node:module';
import { pathToFileURL } from 'node:url';
import { compile, type Program } from './compile';
import { isEsm } from './module-format';
import { sourceResolver } from './resolve-source';

/** The parts of the CommonJS loader that every TypeScript runner hooks. Node 20 has no public way. */
interface Loader {
  _resolveFilename(request: string, parent: Module | undefined, ...rest: unknown[]): string;
  _extensions: Record<string, (module: { _compile(code: string, file: string): void }, file: string) => void>;
}

const load = createRequire(__filename);
// The build would turn a plain import() into require(), which cannot load a module with top-level await.
const importUrl = new Function('url', 'return import(url)') as (url: string) => Promise<unknown>;

/** The exports of a JavaScript or TypeScript file. Compiled code runs under the path of its source. */
export async function importFile(file: string): Promise<unknown> {
  if (/\.[cm]?tsx?$/.test(file)) {
    const program = compile(file);
    process.setSourceMapsEnabled(true);
    serveToRequire(program);
    serveToImport(program);
  }
  return isEsm(file) ? importUrl(pathToFileURL(file).href) : load(file);
}

function serveToRequire(program: Program): void {
  const loader = Module as unknown as Loader;
  const resolveSource = sourceResolver(program);
  const resolveFilename = loader._resolveFilename;
  loader._resolveFilename = (request, parent, ...rest) =>
    resolveSource(request, parent?.filename ?? '') ?? resolveFilename.call(loader, request, parent, ...rest);

  for (const extension of ['.ts', '.cts', '.tsx']) {
    const other = loader._extensions[extension] ?? loader._extensions['.js'];
    loader._extensions[extension] = (module, file) => {
      const code = program.files.get(file);
      return code === undefined ? other(module, file) : module._compile(code, file);
    };
  }
}

function serveToImport(program: Program): void {
  const hooks = `import { createRequire } from 'node:module';
    export const { initialize, resolve, load } = createRequire(${JSON.stringify(__filename)})('./esm-hooks');`;
  register(`data:text/javascript,${encodeURIComponent(hooks)}`, { data: program });
}
