import { clearTimeout, setTimeout } from 'node:timers';
import type { Scope } from './scope';

/** How long a failed run waits for its stragglers. */
const GRACE_MS = 2000;

/**
 * The `ctx.step` calls under way that are not idempotent. One that never looks at its signal goes on to have its effect
 * after a sibling has failed, and `retry()` would repeat that effect if the result were not recorded.
 */
export class Stragglers {
  private steps?: Set<Scope>;
  private changed?: () => void;

  add(step: Scope): void {
    (this.steps ??= new Set()).add(step);
  }

  end(step: Scope, returned: { readonly value: unknown } | undefined): void {
    this.steps?.delete(step);
    if (returned && step.dropped && step.oblivious) recordLate(step, returned.value);
    this.changed?.();
  }

  /** Nothing if there are none to wait for. */
  ended(): Promise<void> | undefined {
    const over = (): boolean => {
      for (const step of this.steps ?? []) if (step.oblivious) return false;
      return true;
    };
    if (over()) return undefined;
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, GRACE_MS);
      this.changed = () => {
        if (!over()) return;
        clearTimeout(timer);
        resolve();
      };
    });
  }
}

function recordLate(step: Scope, value: unknown): void {
  try {
    step.record('done', '', step.execution.codec.encode(value, 'the result of a step'));
  } catch {
    // Nobody is left to tell that the value cannot be stored, so the step stays cut short.
  }
}
