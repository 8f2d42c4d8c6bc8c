import { constants } from 'node:os';

interface Closable {
  close(): Promise<void>;
}

const apps = new Set<Closable>();

/** Closes the app before SIGTERM ends the process. A program that listens for the signal itself stays in charge. */
export function drainOnSigterm(app: Closable): void {
  // First in line and gone when it fires, so that other listeners which count their rivals see none.
  if (apps.size === 0) process.prependOnceListener('SIGTERM', drain);
  apps.add(app);
}

export function forgetSigterm(app: Closable): void {
  if (apps.delete(app) && apps.size === 0) process.off('SIGTERM', drain);
}

function drain(): void {
  if (process.listenerCount('SIGTERM') > 0) return;
  void Promise.allSettled([...apps].map((app) => app.close())).then(() =>
    process.exit(128 + constants.signals.SIGTERM),
  );
}
