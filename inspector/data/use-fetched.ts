import { useEffect, useState } from 'preact/hooks';
import { get } from './api';

interface Fetched<T> {
  readonly value?: T;
  readonly error?: Error;
}

/** What a path gives, read again when `version` changes and, if `everyMs` is set, that often. */
export function useFetched<T>(path: string, options: { version?: unknown; everyMs?: number } = {}): Fetched<T> {
  const [fetched, setFetched] = useState<Fetched<T> & { path?: string }>({});
  useEffect(() => {
    const left = new AbortController();
    let timer: number | undefined;
    const read = async (): Promise<void> => {
      const result = await get<T>(path, left.signal).then(
        (value) => ({ value }),
        (error: Error) => ({ error }),
      );
      if (left.signal.aborted) return;
      setFetched((earlier) => ({ value: earlier.path === path ? earlier.value : undefined, path, ...result }));
      if (options.everyMs) timer = window.setTimeout(read, options.everyMs);
    };
    void read();
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [path, options.version, options.everyMs]);
  return fetched.path === path ? fetched : {};
}
