import { HeddleError } from '../../errors/heddle-error';

/** Loads an optional peer dependency, or says how to install it. */
export async function loadPeer<T>(user: string, packages: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (cause) {
    throw missing(user, packages, cause);
  }
}

/** The same for an integration that cannot even be imported without its peer. */
export function requirePeer(user: string, packages: string, load: () => unknown): void {
  try {
    load();
  } catch (cause) {
    throw (cause as { code?: string }).code === 'MODULE_NOT_FOUND' ? missing(user, packages, cause) : cause;
  }
}

function missing(user: string, packages: string, cause: unknown): HeddleError {
  const reason = (cause as Error).message.split('\n')[0];
  const message = `${user} could not load a package that it needs (${reason}). Install with: npm install ${packages}`;
  return new HeddleError('MISSING_PACKAGE', message, { cause, fatal: true });
}
