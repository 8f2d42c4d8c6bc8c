import type { InputOf } from '../../runtime/agent-of';
import { misuse } from '../../runtime/errors';
import { conform } from '../../runtime/run-agent';
import type { RunOptions } from '../../runtime/runs/run-options';
import type { Class } from '../../schema/schema';
import { choosePlan, goalsFor, type GoalPlan } from '../../strategies/planner/goap/choose-plan';
import { GoapStrategy } from '../../strategies/planner/goap/goap-strategy';
import { runInSlices } from '../../strategies/planner/goap/slices';
import { frozenState } from '../../strategies/planner/state-changes';
import type { HeddleApp } from '../heddle-app';

/** The plan that a GOAP agent would start with for this input. No action runs, and nothing is stored. */
export async function dryRun<Agent extends object>(
  app: HeddleApp,
  type: Class<Agent> | string,
  input: InputOf<Agent>,
  { goal, signal }: Pick<RunOptions, 'goal' | 'signal'> = {},
): Promise<GoalPlan> {
  const agent = app.runner.environment.agent(type);
  if (!(agent.strategy instanceof GoapStrategy)) {
    throw misuse(`${agent.id} has no plan to show. A dry run needs an agent with @Action and @Goal.`);
  }
  const { definition } = agent.strategy;
  const { state: State, actions, limits } = definition;
  const given = agent.input ? await conform(agent.input, input, `The input for ${agent.id}`) : input;
  const state = frozenState({ ...new State(given) }, State.prototype);
  return runInSlices(choosePlan({ state, actions, limits, signal }, goalsFor(definition, goal)));
}
