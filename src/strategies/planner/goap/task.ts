import { HeddleError } from '../../../errors/heddle-error';
import type { Budget } from './budget';
import { UNSET } from './cost';
import type { Fields, PlanAction, PlanGoal } from './problem';
import { fieldOf } from './structure';
import { Variable, type Fact } from './variable';

const { create, freeze, getPrototypeOf, keys } = Object;

/** An action as the search sees it. A part that is a function has no facts here, and a cost of 0. */
export class Operator {
  /** Whether any part is a function. */
  readonly opaque: boolean;
  cost = UNSET;
  relevant = false;

  // Scratch space of the analyses.
  unmet = 0;
  /** The part of the cost that no landmark has claimed. */
  spare = UNSET;
  supporter: Fact | undefined = undefined;
  cutStamp = 0;
  stubbornStamp = 0;

  constructor(
    readonly action: PlanAction,
    /** Position in declaration order, or -1 for the operator that stands for a goal. */
    readonly rank: number,
    readonly needs: Fact[],
    public effects: Fact[],
  ) {
    const { cost = 1 } = action;
    this.cost = typeof cost === 'function' ? 0 : cost;
    this.opaque = hasFunction(action);
  }
}

/** A problem compiled to variables, facts and operators. It also holds the state that the search is looking at. */
export class Task {
  variables: Variable[] = [];
  operators: Operator[];
  /** A state meets the goal if one of these applies. Their only effect is `solved`. */
  readonly goals: Operator[];
  readonly solved: Fact;
  /** Whether some belief is a function, which might provide any fact. */
  readonly openEnded: boolean;
  private readonly byName = new Map<string, Variable>();

  constructor(
    private readonly start: Fields,
    actions: readonly PlanAction[],
    goals: readonly PlanGoal[],
    private readonly budget: Budget,
  ) {
    this.solved = new Variable('', false, budget).fact(true);
    this.goals = goals.map(({ name = 'the goal', condition }) => {
      const action = { name, precondition: condition, belief: {}, cost: 0 };
      return link(new Operator(action, -1, this.factsOf(condition), [this.solved]));
    });
    this.operators = actions.map((action, rank) =>
      link(new Operator(action, rank, this.factsOf(action.precondition), this.factsOf(action.belief))),
    );
    this.openEnded = actions.some(({ belief }) => typeof belief === 'function');
  }

  /** Tracks the fields that no fact names, for functions to read. */
  trackAllFields(): void {
    for (const name of keys(this.start)) this.variable(name);
  }

  factsOf(facts: PlanAction['precondition' | 'belief']): Fact[] {
    if (typeof facts !== 'object') return [];
    return keys(facts).map((name) => this.variable(name).fact(facts[name]));
  }

  /** The current state as users' functions see it. */
  view(): Fields {
    const state: Fields = create(getPrototypeOf(this.start));
    for (const { name, current } of this.variables) {
      if (current.value !== undefined) state[name] = current.value;
    }
    return freeze(state);
  }

  variable(name: string): Variable {
    let variable = this.byName.get(name);
    if (variable) return variable;
    if (name === '__proto__') {
      throw new HeddleError(
        'INVALID_PLAN_PROBLEM',
        'A planner state cannot have a field named "__proto__". Rename it.',
        { fatal: true },
      );
    }
    variable = new Variable(name, fieldOf(this.start, name), this.budget);
    this.byName.set(name, variable);
    this.variables.push(variable);
    return variable;
  }
}

export function hasFunction({ precondition, belief, cost }: PlanAction): boolean {
  return typeof precondition === 'function' || typeof belief === 'function' || typeof cost === 'function';
}

function link(operator: Operator): Operator {
  for (const fact of operator.needs) fact.consumers.push(operator);
  for (const fact of operator.effects) fact.achievers.push(operator);
  return operator;
}
