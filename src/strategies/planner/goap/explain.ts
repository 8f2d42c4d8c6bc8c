import { inspect } from 'node:util';
import type { LimitReached } from './budget';
import { NoPlanError } from './no-plan-error';
import type { Operator, Task } from './task';
import type { Fact } from './variable';

const LISTED = 5;

/** A fact that never holds, and the operator that waits for it. */
interface Gap {
  readonly fact: Fact;
  readonly neededBy: Operator;
}

function describeFact(name: string, value: unknown): string {
  return `${name} = ${inspect(value, { breakLength: Infinity, maxStringLength: 80 })}`;
}

export function impossible(task: Task, goal: string | undefined): NoPlanError {
  const gaps = findGaps(task);
  return new NoPlanError(`${subject(goal)} is impossible to reach: ${whyImpossible(task, gaps)}`, {
    missing: gaps.map(toMissing),
  });
}

export function gaveUp(task: Task | undefined, goal: string | undefined, { limit, value }: LimitReached): NoPlanError {
  const gaps = task ? findGaps(task) : [];
  const hint = gaps.length > 0 ? ` So far, ${list(gaps)}.` : '';
  const fix = `A plan may still exist. Bound counters with preconditions, prefer facts to functions, or raise ${limit}.`;
  return new NoPlanError(`${subject(goal)} was not reached: the search gave up at ${limit} = ${value}.${hint} ${fix}`, {
    limit,
    missing: gaps.map(toMissing),
  });
}

/** What blocks the goal, for a task whose reachable facts are marked. */
export function describeGaps(task: Task): string {
  return list(findGaps(task));
}

function whyImpossible(task: Task, gaps: readonly Gap[]): string {
  if (gaps.length > 0) return `${list(gaps)}.`;
  if (task.goals.length !== 1 || task.goals[0].opaque)
    return 'no state that the actions can reach meets its condition.';
  const [{ needs }] = task.goals;
  const facts = needs.slice(0, LISTED).map(({ variable, value }) => describeFact(variable.name, value));
  const more = needs.length > LISTED ? ` and ${needs.length - LISTED} more` : '';
  return `no order of the actions ends with ${facts.join(', ')}${more}. Look for one that undoes what another needs.`;
}

/** Follows unreached facts back from the goal, to those that no action provides. */
function findGaps(task: Task): Gap[] {
  const gaps = new Map<Fact, Gap>();
  const blocked = new Set(task.goals);
  for (const operator of blocked) {
    for (const fact of operator.needs) {
      if (fact.reached || gaps.has(fact)) continue;
      gaps.set(fact, { fact, neededBy: operator });
      for (const achiever of fact.achievers) blocked.add(achiever);
    }
  }
  const all = [...gaps.values()];
  const roots = all.filter(({ fact }) => fact.achievers.length === 0);
  return roots.length > 0 ? roots : all;
}

function list(gaps: readonly Gap[]): string {
  const lines = gaps.slice(0, LISTED).map(({ fact, neededBy }) => {
    const wanted = describeFact(fact.variable.name, fact.value);
    const user = neededBy.rank < 0 ? 'the goal' : `"${neededBy.action.name}"`;
    if (fact.achievers.length === 0) return `nothing provides ${wanted}, which ${user} needs`;
    return `${user} needs ${wanted}, but "${fact.achievers[0].action.name}", which provides it, can never run`;
  });
  if (gaps.length > LISTED) lines.push(`and ${gaps.length - LISTED} more`);
  return lines.join('; ');
}

function subject(goal: string | undefined): string {
  return goal === undefined ? 'The goal' : `The goal "${goal}"`;
}

function toMissing({ fact }: Gap) {
  return { fact: fact.variable.name, value: fact.value };
}
