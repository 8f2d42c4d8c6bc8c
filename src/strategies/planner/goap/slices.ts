import { setImmediate } from 'node:timers/promises';
import type { Sliced } from './problem';

export function runAtOnce<Result>(work: Sliced<Result>): Result {
  let step = work.next();
  while (!step.done) step = work.next();
  return step.value;
}

let lastTurn: Promise<void> = Promise.resolve();

/** Runs the work a slice at a time. Concurrent searches take turns, so the event loop waits for one slice only. */
export async function runInSlices<Result>(work: Sliced<Result>): Promise<Result> {
  let step = work.next();
  while (!step.done) {
    await (lastTurn = lastTurn.then(() => setImmediate()));
    step = work.next();
  }
  return step.value;
}
