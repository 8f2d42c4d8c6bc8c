import type { Budget } from './budget';
import { UNSET } from './cost';
import { deepCopy, isObject, structuralKey } from './structure';
import type { Operator } from './task';

const FACT_BYTES = 240;
const SCANNED = 6;

/** One value of one field. The search compares facts by identity. */
export class Fact {
  /** Operators that make this fact true, and those that need it. */
  achievers: Operator[] = [];
  consumers: Operator[] = [];
  /** Whether the fact can hold, as far as is known. */
  reached = false;
  relevant = false;

  // Scratch space of the heuristic and the stubborn sets. A stamp is current while it equals its owner's counter.
  distance = UNSET;
  settledStamp = 0;
  queuedStamp = 0;
  zoneStamp = 0;
  achieversStamp = 0;
  consumersStamp = 0;

  constructor(
    readonly variable: Variable,
    readonly value: unknown,
    /** The fact's position in its variable. The starting value is 0. */
    readonly code: number,
  ) {}
}

/** One field of the state, with every value that it has been seen to take. */
export class Variable {
  readonly facts: Fact[] = [];
  /** The value in the state that the search is looking at. */
  current: Fact;
  /** Bits that the variable takes in a packed state. */
  width = 8;
  private byValue?: Map<unknown, Fact>;
  private byStructure?: Map<string, Fact>;

  constructor(
    readonly name: string,
    initial: unknown,
    private readonly budget: Budget,
  ) {
    this.current = this.fact(initial);
    this.current.reached = true;
  }

  /** The one fact for this value and all that have its structure. */
  fact(value: unknown): Fact {
    const known = this.byValue ? this.byValue.get(value) : this.scan(value);
    if (known) return known;
    if (!isObject(value)) return this.add(value, typeof value === 'string' ? value.length : 0);

    const key = structuralKey(value);
    this.byStructure ??= new Map();
    let fact = this.byStructure.get(key);
    if (!fact) {
      fact = this.add(deepCopy(value, Object.freeze), key.length * 8);
      this.byStructure.set(key, fact);
    }
    return fact;
  }

  private scan(value: unknown): Fact | undefined {
    for (const fact of this.facts) {
      if (fact.value === value || (value !== value && fact.value !== fact.value)) return fact;
    }
    return undefined;
  }

  private add(value: unknown, bytes: number): Fact {
    // The starting state is the caller's memory, not the search's.
    if (this.facts.length > 0) this.budget.addBytes(FACT_BYTES + bytes);
    const fact = new Fact(this, value, this.facts.length);
    this.facts.push(fact);
    if (this.byValue) this.byValue.set(value, fact);
    else if (this.facts.length > SCANNED) this.byValue = new Map(this.facts.map((each) => [each.value, each]));
    return fact;
  }
}

export function holds(fact: Fact): boolean {
  return fact.variable.current === fact;
}

export function allHold(facts: readonly Fact[]): boolean {
  for (const fact of facts) if (fact.variable.current !== fact) return false;
  return true;
}
