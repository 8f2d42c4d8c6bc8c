import { useEffect, useMemo, useReducer } from 'preact/hooks';
import { post } from './api';
import { RunWatch } from './run-watch';

const watches = new Map<string, RunWatch>();

/** A run as it stands. All that show it share one connection, since a browser allows few. */
export function useRun(id: string): RunWatch {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const { watch, listener } = useMemo(() => {
    const shared = watches.get(id) ?? new RunWatch(id);
    const own = (): void => redraw();
    watches.set(id, shared);
    shared.listeners.add(own);
    return { watch: shared, listener: own };
  }, [id]);
  useEffect(
    () => () => {
      watch.listeners.delete(listener);
      if (watch.listeners.size > 0) return;
      watch.stop();
      watches.delete(id);
    },
    [listener],
  );
  return watch;
}

export type RunChange = 'answers' | 'cancel' | 'retry';

export async function changeRun(id: string, change: RunChange, body?: object): Promise<void> {
  await post(`runs/${id}/${change}`, body);
  watches.get(id)?.wake();
}

export function isUnderWay(status: string): boolean {
  return status === 'queued' || status === 'running';
}
