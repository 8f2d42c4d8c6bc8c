import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The folder of this copy of Heddle, whether it runs from src/ or from dist/. */
export const PACKAGE_ROOT = join(__dirname, '../..');

export function readManifest(): { readonly version: string; readonly files: string[] } & Record<string, unknown> {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8'));
}
