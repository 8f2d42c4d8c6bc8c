import { invalidOption } from '../../errors/invalid-option';
import type { Model } from '../../llm/model';
import { onAbort } from '../on-abort';
import { toModel, wrap } from './group';

/**
 * Makes a limit that models can share, such as all those of one provider: at most `max` of their requests are under way
 * at once, and the rest wait in order.
 */
export function concurrencyLimit(max: number): (model: Model | string) => Model {
  if (!Number.isInteger(max) || max < 1) {
    throw invalidOption(`concurrencyLimit(${max}) needs a whole number from 1.`);
  }
  let running = 0;
  // By ticket, so that leaving the queue and finding its head both take constant time.
  const waiting = new Map<number, () => void>();
  let issued = 0;
  let served = 0;

  const wait = (signal: AbortSignal | undefined) =>
    new Promise<void>((resolve, reject) => {
      const ticket = issued++;
      const unwatch = onAbort(signal, () => {
        waiting.delete(ticket);
        unwatch();
        reject(signal?.reason);
      });
      waiting.set(ticket, () => {
        waiting.delete(ticket);
        unwatch();
        resolve();
      });
    });
  const release = (): void => {
    while (served < issued) {
      const next = waiting.get(served++);
      if (next) return next();
    }
    running--;
  };

  return (member) => {
    const model = toModel(member);
    return wrap(model, async (request) => {
      request.signal?.throwIfAborted();
      if (running < max) running++;
      else await wait(request.signal);
      try {
        return await model.generate(request);
      } finally {
        release();
      }
    });
  };
}
