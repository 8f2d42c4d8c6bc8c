import { inspect } from 'node:util';
import type { Fields } from './goap/problem';
import { deepCopy, fieldOf, sameStructure } from './goap/structure';

/** How a step changed the state, as the journal holds it: for each field its new value, or the items added to it. */
export type Changes = readonly (
  [field: string, how: 'set', value: unknown] | [field: string, how: 'add', items: unknown[]]
)[];

/** The fields of `after` that differ from the state. A list that only grew is not written out again. */
export function changesBetween(state: Fields, after: Fields): Changes {
  const changes: Changes[number][] = [];
  for (const [field, value] of Object.entries(after)) {
    const old = fieldOf(state, field);
    if (sameStructure(old, value)) continue;
    const grew = Array.isArray(old) && Array.isArray(value) && sameStructure(old, value.slice(0, old.length));
    changes.push(grew ? [field, 'add', value.slice(old.length)] : [field, 'set', value]);
  }
  return changes;
}

/**
 * A copy of the state for an action to work on, and what it has changed there. Assigning a `believed` field counts even
 * if the value stays, or `state.healthy = false` would be lost and the belief taken in its place.
 */
export function workingCopy(state: Fields, believed: readonly string[]): { copy: Fields; edits(): Fields } {
  const copy = deepCopy(state);
  const assigned = new Set<string>();
  for (const field of believed.filter((name) => Object.hasOwn(copy, name))) {
    let value = copy[field];
    Object.defineProperty(copy, field, {
      get: () => value,
      set(next: unknown) {
        assigned.add(field);
        value = next;
      },
    });
  }
  // Or `console.log(state)` would show the accessors in place of their values.
  Object.defineProperty(copy, inspect.custom, { value: () => deepCopy(copy) });
  const fields = () => [...assigned, ...changesBetween(state, copy).map(([field]) => field)];
  return { copy, edits: () => Object.fromEntries(fields().map((field) => [field, copy[field]])) };
}

export function applyChanges(state: Fields, changes: Changes): Fields {
  const entries = changes.map(([field, how, value]) => {
    const copy = deepCopy(value, Object.freeze);
    return [field, how === 'add' ? Object.freeze((state[field] as unknown[]).concat(copy)) : copy];
  });
  return withFields(state, Object.fromEntries(entries));
}

/** A frozen state of the same class, with some fields replaced. */
export function withFields(state: Fields, fields: Fields): Fields {
  return Object.freeze(Object.setPrototypeOf({ ...state, ...fields }, Object.getPrototypeOf(state)));
}

/** A deeply frozen state that has the methods of `prototype`. */
export function frozenState(fields: Fields, prototype: object): Fields {
  return deepCopy(Object.setPrototypeOf({ ...fields }, prototype), Object.freeze);
}
