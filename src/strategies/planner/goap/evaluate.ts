import { inspect } from 'node:util';
import { HeddleError } from '../../../errors/heddle-error';
import { toError } from '../../../errors/to-error';
import { isCost } from './cost';
import type { Condition, Fields, PlanAction, PlanGoal } from './problem';
import { fieldOf, isObject, sameStructure } from './structure';

// Every call of a user's planning function goes through here, so that a mistake in one is reported by name.

type Owner = { readonly name?: string };

export function satisfies(state: Fields, condition: Condition<Fields> | undefined, owner: Owner): boolean {
  if (typeof condition !== 'function') {
    return Object.entries(condition ?? {}).every(([name, value]) => sameStructure(fieldOf(state, name), value));
  }
  const result: unknown = call(condition, state, 'condition', owner);
  if (isObject(result) && 'then' in result) throw misbehaved('condition', owner, 'is async. Make it synchronous.');
  return !!result;
}

export function beliefOf(action: PlanAction, state: Fields): Fields {
  if (typeof action.belief !== 'function') return action.belief;
  const changes: unknown = call(action.belief, state, 'belief', action);
  if (isFacts(changes)) return changes;
  throw misbehaved('belief', action, `returned ${inspect(changes)}. Return an object of the fields that change.`);
}

export function costOf(action: PlanAction, state: Fields): number {
  const { cost = 1 } = action;
  const result = typeof cost === 'function' ? call(cost, state, 'cost', action) : cost;
  if (isCost(result)) return result;
  throw misbehaved('cost', action, `returned ${inspect(result)}. Return a finite number that is not negative.`);
}

export function numberOf(source: PlanGoal['heuristic'], state: Fields, part: string, owner: Owner): number {
  const result = typeof source === 'function' ? call(source, state, part, owner) : (source ?? 0);
  if (typeof result === 'number' && result === result) return result;
  throw misbehaved(part, owner, `returned ${inspect(result)}. Return a number.`);
}

const { isArray } = Array;

export function isFacts(value: unknown): value is Fields {
  return isObject(value) && !isArray(value) && typeof (value as Fields).then !== 'function';
}

function call<Result>(fn: (state: Fields) => Result, state: Fields, part: string, owner: Owner): Result {
  try {
    return fn(state);
  } catch (cause) {
    const fix = 'Planning functions get a frozen state, and must neither change it nor throw.';
    throw misbehaved(part, owner, `threw "${toError(cause).message}". ${fix}`, cause);
  }
}

function misbehaved(part: string, { name }: Owner, what: string, cause?: unknown): HeddleError {
  const subject = name === undefined ? 'the goal' : `"${name}"`;
  return new HeddleError('INVALID_PLAN_PROBLEM', `The ${part} of ${subject} ${what}`, { cause, fatal: true });
}
