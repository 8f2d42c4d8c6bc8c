import type { Operator, Task } from './task';
import { allHold, holds, type Fact, type Variable } from './variable';

const TRIAL_STATES = 500;
const MAX_SEEDS = 16;
const SMALL_SET = 2;

/**
 * Prunes equivalent orderings. In each state it picks operators such that any plan can be reordered, at the same
 * cost, to start with one of them. All parts of all operators must be facts.
 */
export class StubbornSets {
  private stamp = 0;
  private states = 0;
  private applicable = 0;
  private kept = 0;
  private members: Operator[] = [];

  constructor(private readonly task: Task) {}

  /** The operators worth trying in the current state, which must not meet the goal. */
  select(): readonly Operator[] {
    const { operators, solved } = this.task;
    // Where everything interferes with everything, the sets cost time and prune nothing.
    if (this.states >= TRIAL_STATES && this.kept > this.applicable * 0.9) return operators;

    let chosen = this.grow(solved, Infinity);
    // Any unmet fact of the goal will do as a seed, and some draw in far less than others.
    let seeds = solved.achievers.length === 1 ? MAX_SEEDS : 0;
    for (const fact of solved.achievers[0].needs) {
      if (chosen.length <= SMALL_SET || seeds === 0) break;
      if (holds(fact)) continue;
      seeds--;
      const other = this.grow(fact, chosen.length);
      if (other.length < chosen.length) chosen = other;
    }
    if (++this.states > TRIAL_STATES / 2 && this.states <= TRIAL_STATES) {
      this.kept += chosen.length;
      for (const { needs } of operators) if (allHold(needs)) this.applicable++;
    }
    return chosen;
  }

  /** The applicable operators of the set around a fact that every plan must achieve. Stops once it has `enough`. */
  private grow(seed: Fact, enough: number): Operator[] {
    const chosen: Operator[] = [];
    this.stamp++;
    this.members = [];
    this.addAchievers(seed);
    for (const operator of this.members) {
      const unmet = this.pickUnmet(operator);
      if (unmet) this.addAchievers(unmet);
      else if (chosen.push(operator) >= enough) break;
      else for (const effect of operator.effects) this.addHarmedBy(effect);
    }
    return chosen;
  }

  /** Prefers a need whose achievers are members already, then the one that the fewest operators share. */
  private pickUnmet({ needs }: Operator): Fact | undefined {
    let best: Fact | undefined;
    for (const fact of needs) {
      if (holds(fact)) continue;
      if (fact.achieversStamp === this.stamp) return fact;
      if (!best || fact.consumers.length < best.consumers.length) best = fact;
    }
    return best;
  }

  private addHarmedBy(effect: Fact): void {
    for (const other of effect.variable.facts) {
      if (other === effect || other.consumersStamp === this.stamp) continue;
      other.consumersStamp = this.stamp;
      this.add(other.consumers);
      this.addAchievers(other);
    }
  }

  private addAchievers(fact: Fact): void {
    if (fact.achieversStamp === this.stamp) return;
    fact.achieversStamp = this.stamp;
    this.add(fact.achievers);
  }

  private add(operators: readonly Operator[]): void {
    for (const operator of operators) {
      if (operator.stubbornStamp === this.stamp) continue;
      operator.stubbornStamp = this.stamp;
      this.members.push(operator);
    }
  }
}

/** Adds a plan's next step, ahead of the later-declared steps that it does not depend on. */
export function insertInOrder(plan: Operator[], operator: Operator): void {
  let position = plan.length;
  for (let index = plan.length - 1; index >= 0 && commute(plan[index], operator); index--) {
    if (plan[index].rank > operator.rank) position = index;
  }
  plan.splice(position, 0, operator);
}

function commute(a: Operator, b: Operator): boolean {
  return !writesTo(a, b) && !writesTo(b, a);
}

function writesTo({ effects }: Operator, other: Operator): boolean {
  for (const { variable } of effects) {
    if (mentions(other.needs, variable) || mentions(other.effects, variable)) return true;
  }
  return false;
}

function mentions(facts: readonly Fact[], variable: Variable): boolean {
  for (const fact of facts) if (fact.variable === variable) return true;
  return false;
}
