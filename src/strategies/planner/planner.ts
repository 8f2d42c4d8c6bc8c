import { inspect } from 'node:util';
import type { AgentStrategy } from '../../runtime/agent-definition';
import { callUser, type UserCode } from '../../runtime/call-user';
import { misuse } from '../../runtime/errors';
import type { RunContext } from '../../runtime/run-context';
import { runStep } from '../../runtime/run-step';
import type { Scope } from '../../runtime/scope';
import { isFacts } from './goap/evaluate';
import type { Fields } from './goap/problem';
import { plannerLoop, type Phases } from './planner-loop';
import type { PlanProgress, RunPlan, Verdict } from './progress';
import { frozenState } from './state-changes';

type Async<T> = T | Promise<T>;

/** The phases of a planner of your own. What each returns is journalled. */
export interface Planner<State extends object, Input = string> {
  /** A plain object. */
  initialState(input: Input, ctx: RunContext): Async<State>;
  /** A plan with no actions ends the loop. */
  buildPlan(progress: PlanProgress<State, Input>, ctx: RunContext): Async<RunPlan>;
  /** Returns the fields that changed, if any did. */
  executeStep(
    action: string,
    progress: PlanProgress<State, Input>,
    ctx: RunContext,
  ): Async<Partial<NoInfer<State>> | void>;
  /** Called after each step. Without it the plan is followed to its end. */
  assessPlan?(progress: PlanProgress<State, Input>, ctx: RunContext): Async<Verdict>;
  provideOutput(progress: PlanProgress<State, Input>, ctx: RunContext): unknown;
  /** A phase may start again after a crash or a pause. */
  readonly idempotent?: boolean;
}

/** A strategy that runs your own phases in the planner loop. */
export function planner<State extends object, Input = string>(definition: Planner<State, Input>): AgentStrategy {
  const untyped = definition as unknown as Planner<Fields, unknown>;
  return {
    kind: 'planner',
    name: 'planner',
    counts: 'action',
    usesModel: false,
    run: (input, scope) => plannerLoop(input, scope, phasesOf(untyped, input, scope.frame.agent.id)),
  };
}

function phasesOf(definition: Planner<Fields, unknown>, input: unknown, agent: string): Phases {
  const code = (phase: string) => ({ where: `${phase} of ${agent}`, idempotent: definition.idempotent });
  const assessPlan = definition.assessPlan?.bind(definition);
  return {
    async start(scope) {
      const fields = await runStep(scope, { kind: 'state', name: '' }, async (step) => {
        const state = await callUser(step, code('initialState'), (ctx) => definition.initialState(input, ctx));
        return { ...expectFields(state, code('initialState')) };
      });
      return frozenState(fields, Object.prototype);
    },
    async buildPlan(progress, step) {
      const plan = await callUser(step, code('buildPlan'), (ctx) => definition.buildPlan(progress, ctx));
      if (Array.isArray(plan?.actions) && plan.actions.every((action) => typeof action === 'string')) return plan;
      throw misuse(`buildPlan of ${agent} returned ${inspect(plan)}. Return { actions }, with an array of strings.`);
    },
    async executeStep(action, progress, step) {
      const changed = await callUser(step, code('executeStep'), (ctx) => definition.executeStep(action, progress, ctx));
      return expectFields(changed ?? {}, code('executeStep'));
    },
    check: (progress, scope) =>
      assessPlan ? assess(scope, code('assessPlan'), (ctx) => assessPlan(progress, ctx)) : 'continue',
    finish: (progress, scope) =>
      runStep(scope, { kind: 'output', name: '' }, (step) =>
        callUser(step, code('provideOutput'), (ctx) => definition.provideOutput(progress, ctx)),
      ),
  };
}

/** Runs a user's assessment as a step. */
export function assess(scope: Scope, code: UserCode, body: (ctx: RunContext) => Async<Verdict>): Promise<Verdict> {
  return runStep(scope, { kind: 'assessment', name: '' }, async (step) => {
    const verdict = await callUser(step, code, body);
    if (verdict === 'continue' || verdict === 'done' || typeof verdict?.replan === 'string') return verdict;
    throw misuse(`${code.where} returned ${inspect(verdict)}. Return 'continue', 'done' or { replan: reason }.`);
  });
}

export function expectFields(value: unknown, { where }: UserCode): Fields {
  if (isFacts(value) && !Object.hasOwn(value, '__proto__')) return value;
  throw misuse(
    `${where} returned ${inspect(value, { maxStringLength: 80 })}. Return an object of fields of the state.`,
  );
}
