import { dirname, isAbsolute, join, resolve } from 'node:path';
import { createPathsMatcher } from 'get-tsconfig';
import { type Program, sourcesOf } from './compile';

export type ResolveSource = (specifier: string, parent: string) => string | undefined;

/** Finds the compiled file behind `./x`, `./x.js`, a folder or an alias from `paths`. The rest is left to Node. */
export function sourceResolver({ files, tsconfig }: Program): ResolveSource {
  const aliases = tsconfig && createPathsMatcher(tsconfig);
  const placesOf = (specifier: string, parent: string): string[] => {
    if (/^\.\.?(\/|$)/.test(specifier) || isAbsolute(specifier)) return [resolve(dirname(parent), specifier)];
    // An alias must not give the app a second copy of Heddle.
    return /^heddle(\/|$)/.test(specifier) ? [] : (aliases?.(specifier).map((path) => resolve(path)) ?? []);
  };
  return (specifier, parent) => {
    if (!files.has(parent)) return undefined;
    return placesOf(specifier, parent)
      .flatMap((path) => [path, ...[path, `${path}.js`, join(path, 'index.js')].flatMap(sourcesOf)])
      .find((path) => files.has(path));
  };
}
