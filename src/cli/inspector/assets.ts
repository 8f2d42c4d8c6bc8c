import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { HeddleError } from '../../errors/heddle-error';
import { PACKAGE_ROOT } from '../package-root';

const ASSETS = [
  ['/', 'index.html', 'text/html; charset=utf-8'],
  ['/main.js', 'main.js', 'text/javascript; charset=utf-8'],
  ['/main.css', 'main.css', 'text/css; charset=utf-8'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
];

/** A response for each path of the page. They are read up front, so no request ever names a file. */
export async function readAssets(): Promise<Map<string, () => Response>> {
  const assets = new Map<string, () => Response>();
  for (const [path, name, type] of ASSETS) {
    const text = await readFile(join(PACKAGE_ROOT, 'dist/inspector', name), 'utf8').catch((cause: unknown) => {
      throw new HeddleError('NOT_BUILT', `The inspector's ${name} is missing. Run "npm run build" in Heddle.`, {
        cause,
      });
    });
    const headers = { 'content-type': type, 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };
    assets.set(path, () => new Response(text, { headers }));
  }
  return assets;
}
