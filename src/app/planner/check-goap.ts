import { inspect } from 'node:util';
import { hasPrivateMembers } from '../../schema/syntax';
import { Budget } from '../../strategies/planner/goap/budget';
import { checkAction, checkGoal, checkLimits, type Report } from '../../strategies/planner/goap/check-problem';
import { isFacts } from '../../strategies/planner/goap/evaluate';
import { describeGaps } from '../../strategies/planner/goap/explain';
import type { GoapDefinition } from '../../strategies/planner/goap/goap-definition';
import type { Fields } from '../../strategies/planner/goap/problem';
import { markReachable } from '../../strategies/planner/goap/prune';
import { Task } from '../../strategies/planner/goap/task';
import type { Assembly } from '../assembly';
import { readStateFields, type StateFields } from './state-fields';

type At = (where: string) => Report;

/** Reports what is wrong with a GOAP agent. `complete` says that none of its action providers is missing. */
export function checkGoap(definition: GoapDefinition, complete: boolean, assembly: Assembly): void {
  const { agent, state, goals, limits } = definition;
  let sound = complete;
  const at: At = (where) => (what, fix) => {
    sound = false;
    assembly.report(where, what, fix);
  };

  if (goals.length === 0)
    at(agent)('it has no @Goal.', 'Add a method with @Goal({ condition }) that returns the output.');
  checkLimits(limits, at(agent));
  checkMembers(definition, at);
  if (typeof state !== 'function') return at(agent)('it has no state class.', 'Name one with @Agent({ state }).');
  if (hasPrivateMembers(String(state))) {
    at(state.name)('a state is copied field by field, which loses #private members.', "Use TypeScript's `private`.");
  }
  const fields = readStateFields(state);
  checkFactNames(definition, fields, at);
  if (sound) checkReach(definition, fields, at);
}

function checkMembers({ actions, goals }: GoapDefinition, at: At): void {
  for (const [kind, members] of [
    ['actions', actions],
    ['goals', goals],
  ] as const) {
    const seen = new Map<string, string>();
    for (const { name, code } of members) {
      const twin = seen.get(name);
      if (twin)
        at(code.where)(
          `two ${kind} are named "${name}": ${twin} and ${code.where}.`,
          'Rename one with the option "name".',
        );
      seen.set(name, code.where);
    }
  }
  for (const action of actions) {
    const report = at(action.code.where);
    checkAction(action, report);
    for (const [option, value] of Object.entries({ maxMisses: action.maxMisses, timeoutMs: action.code.timeoutMs })) {
      if (value !== undefined && !(value > 0))
        report(`"${option}" is ${inspect(value)}.`, 'Give a positive number, or leave it out.');
    }
  }
  for (const goal of goals) {
    const { value = 0, code } = goal;
    checkGoal(goal, at(code.where));
    if (typeof value !== 'function' && !Number.isFinite(value)) {
      at(code.where)(`the value is ${inspect(value)}.`, 'Give a finite number, or a function that returns one.');
    }
  }
}

function checkFactNames({ state, actions, goals }: GoapDefinition, { names }: StateFields, at: At): void {
  const uses = [
    ...actions.map(({ code, precondition }) => ({ code, part: 'precondition', facts: namesIn(precondition) })),
    ...actions.map(({ code, belief }) => ({ code, part: 'belief', facts: namesIn(belief) })),
    ...goals.map(({ code, condition }) => ({ code, part: 'condition', facts: namesIn(condition) })),
  ];
  const written = new Set(uses.flatMap(({ part, facts }) => (part === 'belief' ? facts : [])));
  const read = new Set(uses.flatMap(({ part, facts }) => (part === 'belief' ? [] : facts)));

  for (const { code, part, facts } of uses) {
    for (const fact of facts) {
      // A field with no initial value leaves no trace in the compiled class, but a slip is not made twice.
      const unknown = names && !names.has(fact) && !(written.has(fact) && read.has(fact));
      if (fact in state.prototype) {
        const what = `its ${part} names "${fact}", which is a getter or method of ${state.name}, not a field.`;
        at(code.where)(what, `Write the ${part} as a function of the state.`);
      } else if (unknown) {
        const fix = `Correct the name, or give ${state.name}.${fact} an initial value (undefined will do).`;
        at(code.where)(`its ${part} names the unknown fact "${fact}".`, fix);
      }
    }
  }
}

/** Assumes the best of whatever depends on the input or on a function, so it never reports a reachable goal. */
function checkReach({ actions, goals }: GoapDefinition, { constants }: StateFields, at: At): void {
  if (actions.some(({ belief }) => typeof belief === 'function')) return;
  const start: Fields = Object.fromEntries(constants);
  for (const goal of goals) {
    const task = new Task(start, actions, [goal], new Budget());
    for (const { name, facts } of task.variables) {
      // Even a constant stays undefined in a run that skips its assignment.
      for (const fact of facts) fact.reached ||= !constants.has(name) || fact.value === undefined;
    }
    markReachable(task);
    if (task.solved.reached) continue;
    const fix = 'Add it to the belief of an action that can run, even one that only may bring it about.';
    at(goal.code.where)(`no actions can reach this goal: ${describeGaps(task)}.`, fix);
  }
}

function namesIn(facts: unknown): string[] {
  return isFacts(facts) ? Object.keys(facts) : [];
}
