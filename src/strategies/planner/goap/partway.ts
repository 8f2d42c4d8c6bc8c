import type { AgentAction } from './goap-definition';
import { fieldOf, isObject, sameStructure, structuralKey } from './structure';

/** A quantity or a collection can get part of the way to its belief. A flag or a status is either reached or not. */
export function gotPartway(action: AgentAction, was: unknown, is: unknown, believed: unknown): boolean {
  if (!isQuantity(believed) && !isObject(believed)) return false;
  // A computed belief guesses at one step, which may go further or another way. A plain fact is a target.
  if (typeof action.belief === 'function') return !sameStructure(was, is);
  return distance(is, believed) < distance(was, believed);
}

function distance(a: unknown, b: unknown): number {
  if (sameStructure(a, b)) return 0;
  if (isQuantity(a) && isQuantity(b)) return Math.abs(Number(a) - Number(b));
  if (!isObject(a) || !isObject(b)) return 1;
  if (Symbol.iterator in a && Symbol.iterator in b) {
    const [these, those] = [a, b].map((items) => Array.from(items as Iterable<unknown>, (item) => structuralKey(item)));
    return countAbsent(these, those) + countAbsent(those, these);
  }
  return Object.keys({ ...a, ...b }).reduce((sum, name) => sum + distance(fieldOf(a, name), fieldOf(b, name)), 0);
}

function countAbsent(items: readonly string[], from: readonly string[]): number {
  const present = new Set(from);
  return items.filter((item) => !present.has(item)).length;
}

function isQuantity(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}
