const QUIET_MS = 60_000;
let lastWarning = -Infinity;

/** Reports a failure that no caller awaits, at most once a minute. */
export function warn(error: unknown): void {
  if (performance.now() - lastWarning < QUIET_MS) return;
  lastWarning = performance.now();
  const { message, code } = error as { message?: string; code?: string };
  process.emitWarning(`Heddle's Postgres store will try again after: ${message || code}`, { code: 'HEDDLE_POSTGRES' });
}

/** Runs `task` now, and again `ms` after each time it ends. Returns a function that stops. */
export function repeat(ms: number, task: () => Promise<unknown>): () => void {
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  const run = async (): Promise<void> => {
    await task().catch((error: unknown) => stopped || warn(error));
    if (!stopped) timer = setTimeout(() => void run(), ms);
  };
  void run();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
