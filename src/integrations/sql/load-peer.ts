import { HeddleError } from '../../errors/heddle-error';

/** Loads an optional peer dependency, or says how to install it. */
export async function loadPeer<T>(user: string, packages: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (cause) {
    const reason = (cause as Error).message.split('\n')[0];
    const message = `${user} could not load a package that it needs (${reason}). Install with: npm install ${packages}`;
    throw new HeddleError('MISSING_PACKAGE', message, { cause, fatal: true });
  }
}
