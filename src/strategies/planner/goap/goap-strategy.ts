import { isFatal } from '../../../errors/heddle-error';
import type { AgentStrategy } from '../../../runtime/agent-definition';
import { callUser } from '../../../runtime/call-user';
import { DivergenceError, InterruptedError, MaxIterationsError } from '../../../runtime/errors';
import { runStep } from '../../../runtime/run-step';
import type { Scope } from '../../../runtime/scope';
import { CodecError } from '../../../schema/codec-error';
import { expectFields } from '../planner';
import { plannerLoop, type Phases, type Progress } from '../planner-loop';
import type { Verdict } from '../progress';
import { frozenState, withFields, workingCopy } from '../state-changes';
import { choosePlan, goalsFor, type GoalPlan } from './choose-plan';
import { beliefOf, satisfies } from './evaluate';
import type { AgentAction, AgentGoal, GoapDefinition } from './goap-definition';
import { NoPlanError } from './no-plan-error';
import { gotPartway } from './partway';
import type { Fields } from './problem';
import { Setbacks } from './setbacks';
import { simulate, stillHolds } from './simulate';
import { runInSlices } from './slices';
import { deepCopy, fieldOf, sameStructure } from './structure';

/** Goal-oriented action planning in the planner loop. */
export class GoapStrategy implements AgentStrategy {
  readonly kind = 'planner';
  readonly name = 'goap';
  readonly counts = 'action';
  readonly actions: ReadonlyMap<string, AgentAction>;
  /** The fields that some precondition or goal names as a fact. */
  readonly watched: ReadonlySet<string>;

  constructor(
    readonly definition: GoapDefinition,
    readonly usesModel: boolean,
  ) {
    const { actions, goals } = definition;
    const conditions = [...actions.map(({ precondition }) => precondition), ...goals.map(({ condition }) => condition)];
    this.actions = new Map(actions.map((action) => [action.name, action]));
    this.watched = new Set(conditions.flatMap((facts) => (typeof facts === 'object' ? Object.keys(facts) : [])));
  }

  run(input: unknown, scope: Scope): Promise<unknown> {
    // The goal that a run asks for is meant for its own agent, not for the agents that this one calls.
    const { id, state } = scope.execution.run;
    const asked = scope.parent?.parent ? undefined : (state.options?.goal as string | undefined);
    return plannerLoop(input, scope, new GoapRun(this, input, id, goalsFor(this.definition, asked)));
  }
}

class GoapRun implements Phases {
  private readonly definition: GoapDefinition;
  private readonly setbacks = new Setbacks();
  /** The state before the latest action. */
  private before: Fields = {};

  constructor(
    private readonly strategy: GoapStrategy,
    private readonly input: unknown,
    private readonly runId: string,
    private readonly goals: readonly AgentGoal[],
  ) {
    this.definition = strategy.definition;
  }

  /** Journalled, because a constructor may read the clock. */
  async start(scope: Scope): Promise<Fields> {
    const { state: State } = this.definition;
    const fields = await runStep(scope, { kind: 'state', name: '' }, () => ({ ...new State(this.input) }));
    return (this.before = frozenState(fields, State.prototype));
  }

  async buildPlan({ state }: Progress, step: Scope): Promise<GoalPlan> {
    const { agent, limits } = this.definition;
    const actions = this.definition.actions.filter(({ name }) => !this.setbacks.isSetAside(name));
    try {
      const plan = await runInSlices(choosePlan({ state, actions, limits, signal: step.signal }, this.goals));
      if (plan.unproven) {
        const warning = `${agent} follows a plan that may not be the best, because the exact search reached a limit.`;
        process.emitWarning(warning, { type: 'HeddleWarning', detail: 'Raise the limits in @Agent({ search }).' });
      }
      return plan;
    } catch (error) {
      throw error instanceof NoPlanError ? this.setbacks.explain(agent, error) : error;
    }
  }

  /** The action works on a copy, so whatever it changes in place is noticed and journalled too. */
  async executeStep(name: string, { state }: Progress, step: Scope): Promise<Fields> {
    const action = this.action(name);
    const belief = beliefOf(action, state);
    const { copy, edits } = workingCopy(state, Object.keys(belief));
    const returned = await callUser(step, action.code, (ctx) => action.invoke(copy, ctx));
    if (returned === undefined) return { ...belief, ...edits() };
    const changed = { ...edits(), ...expectFields(returned, action.code) };
    warnOfOmission(action, state, belief, changed);
    return changed;
  }

  check({ state, plan, completed, remaining }: Progress, scope: Scope): Verdict {
    const { before, setbacks } = this;
    this.before = state;
    const goal = this.goal(plan.goal);
    if (satisfies(state, goal.condition, goal)) return 'done';

    const action = this.action(completed[completed.length - 1]);
    const belief = beliefOf(action, before);
    const believed = withFields(before, belief);
    const surprises = Object.keys({ ...state, ...belief }).filter((field) => !sameField(state, believed, field));
    const failed = surprises.filter((field) => Object.hasOwn(belief, field));
    const rest = () => remaining.map((name) => this.action(name));
    if (failed.length === 0) {
      const harmless =
        surprises.length === 0 ||
        (!surprises.some((field) => this.strategy.watched.has(field)) && stillHolds(rest(), goal, state, believed));
      setbacks.succeeded(action.name);
      if (harmless && remaining.length > 0) return 'continue';
    }

    const unmet = (field: string) => !gotPartway(action, before[field], state[field], belief[field]);
    // A belief may hold a placeholder, so any result from which the plan can go on is no miss.
    const missed = simulate(rest(), goal, state) < Infinity ? [] : failed.filter(unmet);
    const why = sameStructure(state, before)
      ? 'made no progress: it changed nothing'
      : setbacks.judge(action, state, missed);
    if (why) return { replan: setbacks.setAside(action.name, why, scope) };
    return { replan: `after "${action.name}", the state is not as believed in: ${surprises.join(', ')}` };
  }

  finish({ state, plan }: Progress, scope: Scope): Promise<unknown> {
    const goal = this.goal(plan.goal);
    return runStep(scope, { kind: 'goal', name: goal.name }, (step) =>
      callUser(step, goal.code, (ctx) => goal.invoke(deepCopy(state), ctx)),
    );
  }

  describe(name: string): string | undefined {
    return this.strategy.actions.get(name)?.description;
  }

  stepFailed(name: string, error: Error, scope: Scope): Verdict {
    const { agent, iterations } = scope.frame;
    const outOfSteps = error instanceof MaxIterationsError && iterations.count >= agent.maxIterations;
    // These actions did their work, or may have, and another way could do it a second time.
    const mayHaveWorked = error instanceof InterruptedError || error instanceof CodecError;
    if (isFatal(error) || outOfSteps || mayHaveWorked) throw error;
    return { replan: this.setbacks.setAside(name, `threw ${JSON.stringify(error.message)}`, scope, error) };
  }

  /** Fails in a step of its own. `run.retry()` reopens that step, and the actions set aside get another chance. */
  async planFailed(error: Error, scope: Scope): Promise<void> {
    if (!(error instanceof NoPlanError) || !this.setbacks.any) throw error;
    await runStep(scope, { kind: 'stop', name: '' }, (step) => {
      const retried = step.past && !step.past.begun;
      return retried || callUser(step, { where: this.definition.agent }, () => Promise.reject(error));
    });
    this.setbacks.forget();
  }

  private action(name: string): AgentAction {
    return this.strategy.actions.get(name) ?? this.removed('action', name);
  }

  private goal(name: string | undefined): AgentGoal {
    return this.goals.find((goal) => goal.name === name) ?? this.removed('goal', name);
  }

  private removed(kind: string, name: string | undefined): never {
    const what = `its plan has the ${kind} "${name}", which ${this.definition.agent} no longer has`;
    throw new DivergenceError(this.runId, what);
  }
}

/** `return { receipt }` says by omission that the belief failed, which is easy to write without meaning it. */
function warnOfOmission(action: AgentAction, state: Fields, belief: Fields, changed: Fields): void {
  const omitted = Object.keys(belief).filter(
    (field) => !Object.hasOwn(changed, field) && !sameField(state, belief, field),
  );
  if (omitted.length === 0 || Object.keys(changed).length === 0) return;
  // An action that undoes its own precondition is telling why it failed.
  if (!satisfies(withFields(state, changed), action.precondition, action)) return;
  const fields = omitted.join(', ');
  process.emitWarning(`${action.code.where} returned fields but not ${fields}, so its belief counts as failed.`, {
    type: 'HeddleWarning',
    detail: `Return ${fields} too: as believed if the action worked, or as it was if not.`,
  });
}

function sameField(a: Fields, b: Fields, field: string): boolean {
  return sameStructure(fieldOf(a, field), fieldOf(b, field));
}
