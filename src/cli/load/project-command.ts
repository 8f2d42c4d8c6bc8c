import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { PACKAGE_ROOT } from '../package-root';

type Main = (argv: readonly string[]) => Promise<number>;

/** The command of the Heddle that the app imports, if that is another copy: decorators register with their own. */
export function projectCommand(app: string): Main | undefined {
  const root = heddleOf(app);
  if (root === undefined || root === realpathSync(PACKAGE_ROOT)) return undefined;
  return (createRequire(__filename)(join(root, 'dist/cli/main.js')) as { main: Main }).main;
}

function heddleOf(app: string): string | undefined {
  try {
    return dirname(createRequire(realpathSync(resolve(app))).resolve('heddle/package.json'));
  } catch {
    // Loading the app will say what is missing.
    return undefined;
  }
}
