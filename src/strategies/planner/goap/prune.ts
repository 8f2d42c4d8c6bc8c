import { widthFor } from './packing';
import type { Operator, Task } from './task';
import type { Fact, Variable } from './variable';

/** Marks the facts that could hold if no action undid another's work. Only meaningful when all beliefs are facts. */
export function markReachable(task: Task): void {
  const ready: Operator[] = [];
  for (const operator of [...task.operators, ...task.goals]) {
    operator.unmet = 0;
    for (const fact of operator.needs) if (!fact.reached) operator.unmet++;
    if (operator.unmet === 0) ready.push(operator);
  }
  for (const operator of ready) {
    for (const fact of operator.effects) {
      if (fact.reached) continue;
      fact.reached = true;
      for (const consumer of fact.consumers) if (--consumer.unmet === 0) ready.push(consumer);
    }
  }
}

/**
 * Drops the operators that can never run or never help, and the variables that nothing left reads. Call it after
 * `markReachable`. Returns false, and drops nothing, if a function is involved: it might read any field.
 */
export function keepRelevant(task: Task): boolean {
  const needed: Fact[] = [task.solved];
  for (const { achievers } of needed) {
    for (const operator of achievers) {
      if (operator.relevant || operator.unmet > 0) continue;
      if (operator.opaque) return false;
      operator.relevant = true;
      for (const fact of operator.needs) {
        if (!fact.relevant) needed.push(fact);
        fact.relevant = true;
      }
    }
  }

  task.variables = task.variables.filter(({ facts }) => facts.some(isRelevant));
  task.operators = task.operators.filter(isRelevant);
  for (const operator of task.operators) operator.effects = only(operator.effects, matters);
  task.solved.achievers = only(task.solved.achievers, isRelevant);
  for (const variable of task.variables) {
    variable.width = widthFor(variable.facts.length);
    for (const fact of variable.facts) {
      fact.achievers = only(fact.achievers, isRelevant);
      fact.consumers = only(fact.consumers, isRelevant);
    }
    if (variable.facts.length > 2) mergeUnneeded(variable);
  }
  return true;
}

/** States that differ only in values that nothing needs are the same state. */
function mergeUnneeded({ facts }: Variable): void {
  const [kept, ...others] = facts.filter(({ relevant }) => !relevant);
  for (const other of others) {
    for (const operator of other.achievers.splice(0)) {
      operator.effects[operator.effects.indexOf(other)] = kept;
      kept.achievers.push(operator);
    }
  }
}

function isRelevant(item: Fact | Operator): boolean {
  return item.relevant;
}

function matters(effect: Fact): boolean {
  return effect.relevant || effect.variable.facts.some(isRelevant);
}

function only<Item>(items: Item[], keep: (item: Item) => boolean): Item[] {
  return items.every(keep) ? items : items.filter(keep);
}
