import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Whether Node takes this file for an ES module, by its extension or its nearest package.json. */
export function isEsm(file: string): boolean {
  return /\.[cm][jt]s$/.test(file) ? /\.m[jt]s$/.test(file) : isEsmPackage(dirname(file));
}

export function isEsmPackage(folder: string): boolean {
  const manifest = join(folder, 'package.json');
  if (!existsSync(manifest)) return dirname(folder) !== folder && isEsmPackage(dirname(folder));
  return (JSON.parse(new TextDecoder().decode(readFileSync(manifest))) as { type?: string }).type === 'module';
}
