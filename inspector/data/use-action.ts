import { useState } from 'preact/hooks';

/** Runs what a button does, one at a time, and keeps its failure to show beside it. */
export function useAction(): { act(action: () => Promise<unknown>): void; busy: boolean; problem?: string } {
  const [state, setState] = useState<{ busy: boolean; problem?: string }>({ busy: false });
  const act = (action: () => Promise<unknown>): void => {
    if (state.busy) return;
    setState({ busy: true });
    action().then(
      () => setState({ busy: false }),
      (error: Error) => setState({ busy: false, problem: error.message }),
    );
  };
  return { ...state, act };
}
