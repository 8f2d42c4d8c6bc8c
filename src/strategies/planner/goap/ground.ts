import { LimitReached, type Budget } from './budget';
import { beliefOf, costOf, satisfies } from './evaluate';
import type { Fields, PlanAction, PlanGoal, PlanProblem, Sliced } from './problem';
import { Task } from './task';
import type { Fact, Variable } from './variable';

// Past these, facts would be slower than the functions that they stand for.
const CASES_PER_ACTION = 4;
const SPARE_CASES = 400;
const PROBES_PER_CASE = 20;
/** How many new values of one field are followed, in successive tries. */
const HORIZONS = [Infinity, 100, 24];

/** A goal is met where any one of `goals` holds. */
export interface Definitions {
  readonly actions: readonly PlanAction[];
  readonly goals: readonly PlanGoal[];
  /** Some of the goals only mark where the list of a field's values was cut off. */
  readonly truncated?: boolean;
}

/**
 * Rewrites functions as facts, so that they too get pruning and the heuristic. A pure function's result depends only
 * on the fields it reads, so trying every known value of each field as it is read lists all that the function can do.
 * A counter has no last value, so its list is cut off, and passing the cut counts as reaching the goal: if the best
 * plan reaches the real goal even so, nothing beyond the cut can beat it.
 * Returns nothing if the list is long, or if a function enumerates the state or throws on a combination of values.
 */
export function* ground(problem: PlanProblem, budget: Budget): Sliced<Definitions | undefined> {
  for (const horizon of HORIZONS) {
    const definitions = yield* groundWithin(horizon, problem, budget);
    if (definitions) return definitions;
  }
  return undefined;
}

function* groundWithin(horizon: number, problem: PlanProblem, budget: Budget): Sliced<Definitions | undefined> {
  const { state, actions, goal } = problem;
  const maxCases = actions.length * CASES_PER_ACTION + SPARE_CASES;
  const prober = new Prober(state, new Task(state, actions, [goal], budget), budget, maxCases, horizon);

  // A belief may reveal a new value, which the functions probed before it have yet to see.
  let cases: PlanAction[];
  let known: number;
  do {
    known = prober.countFacts();
    cases = [];
    for (const action of actions) if (!(yield* prober.listCases(action, cases))) return undefined;
  } while (known !== prober.countFacts());

  const ways: PlanAction[] = [];
  if (!(yield* prober.listCases({ name: '', precondition: goal.condition, belief: {} }, ways))) return undefined;
  const cuts = prober.unprobed().map((fact) => toFields([fact]));
  const conditions = [...ways.map(({ precondition = {} }) => precondition), ...cuts];
  const goals = conditions.map((condition) => ({ name: goal.name, condition }));
  return { actions: cases, goals, truncated: cuts.length > 0 };
}

class Prober {
  private probes = 0;
  /** The value chosen for each field read so far, in the order of reading. */
  private readonly chosen = new Map<Variable, Fact>();
  private readonly trail: Variable[] = [];
  private readonly probe: Fields;
  /** How many values of each field the definitions spell out. */
  private readonly written: ReadonlyMap<Variable, number>;
  private defeated = false;

  constructor(
    start: Fields,
    private readonly task: Task,
    private readonly budget: Budget,
    private readonly maxCases: number,
    private readonly horizon: number,
  ) {
    this.written = new Map(task.variables.map((variable) => [variable, variable.facts.length]));
    const defeat = () => {
      this.defeated = true;
      throw new TypeError('The planner cannot tell which fields this function reads.');
    };
    this.probe = new Proxy(Object.create(Object.getPrototypeOf(start)) as Fields, {
      get: (inherited, name, probe) => {
        const isField = typeof name === 'string' && (Object.hasOwn(start, name) || !(name in inherited));
        return isField ? this.read(task.variable(name)) : Reflect.get(inherited, name, probe);
      },
      has: defeat,
      ownKeys: defeat,
      getOwnPropertyDescriptor: defeat,
      set: defeat,
    });
  }

  countFacts(): number {
    return this.task.variables.reduce((sum, { facts }) => sum + facts.length, 0);
  }

  /** The values that lie beyond the horizon. */
  unprobed(): Fact[] {
    return this.task.variables.flatMap((variable) => variable.facts.slice(this.limit(variable)));
  }

  /** Adds an action of plain facts for each case in which `action` applies. Returns whether that was all of them. */
  *listCases(action: PlanAction, cases: PlanAction[]): Sliced<boolean> {
    const { chosen, budget, maxCases } = this;
    chosen.clear();
    for (const fact of this.task.factsOf(action.precondition)) chosen.set(fact.variable, fact);
    do {
      if (budget.due) yield* budget.pause();
      try {
        this.tryCase(action, cases);
      } catch (error) {
        if (error instanceof LimitReached) throw error;
        return false;
      }
      if (this.defeated || cases.length > maxCases || ++this.probes > maxCases * PROBES_PER_CASE) return false;
    } while (this.advance());
    return true;
  }

  private tryCase(action: PlanAction, cases: PlanAction[]): void {
    const { probe } = this;
    if (typeof action.precondition === 'function' && !satisfies(probe, action.precondition, action)) return;
    const belief = toFields(this.task.factsOf(beliefOf(action, probe)));
    const cost = costOf(action, probe);
    cases.push({ name: action.name, precondition: toFields([...this.chosen.values()]), belief, cost });
  }

  private read(variable: Variable): unknown {
    if (!this.chosen.has(variable)) {
      this.chosen.set(variable, variable.facts[0]);
      this.trail.push(variable);
    }
    return this.chosen.get(variable)?.value;
  }

  private limit(variable: Variable): number {
    return (this.written.get(variable) ?? 1) + this.horizon;
  }

  /** Moves to the next combination of values, like an odometer. */
  private advance(): boolean {
    for (let variable = this.trail.at(-1); variable; variable = this.trail.at(-1)) {
      const next = variable.facts[(this.chosen.get(variable)?.code ?? 0) + 1];
      if (next && next.code < this.limit(variable)) {
        this.chosen.set(variable, next);
        return true;
      }
      this.chosen.delete(variable);
      this.trail.pop();
    }
    return false;
  }
}

function toFields(facts: readonly Fact[]): Fields {
  return Object.fromEntries(facts.map(({ variable, value }) => [variable.name, value]));
}
