import { HeddleError } from '../errors/heddle-error';
import { toError } from '../errors/to-error';
import type { History } from '../llm/history';
import { describeIssues, type Schema } from '../schema/schema';
import type { AgentDefinition } from './agent-definition';
import { inherit, through } from './feature';
import type { Frame } from './frame';
import { Meter } from './meter';
import { runStep } from './run-step';
import type { Scope } from './scope';
import { Storage } from './storage';

/** The frame that an agent starts on. */
export function frameFor(agent: AgentDefinition, history: History, storage: Storage, quiet: boolean): Frame {
  const { model, params, tools } = agent;
  const prompt = typeof agent.prompt === 'function' ? [] : agent.prompt;
  return { agent, model, params, tools, prompt, history, storage, iterations: { count: 0 }, quiet };
}

/** Runs an agent as a step of `parent`. */
export function runAgent(parent: Scope, frame: Frame, input: unknown): Promise<unknown> {
  const { agent } = frame;
  const { strategy, prompt } = agent;
  // The run's own agent is announced as ended only when the store says so.
  const nested = parent.parent !== undefined;
  const committed = (output: unknown, step: Scope): void => {
    if (nested) step.emit('agentCompleted', { output, usage: step.execution.usage });
  };

  return runStep(parent, { kind: 'agent', name: agent.id, frame, committed }, async (step) => {
    step.meter = new Meter(step);
    try {
      if (step.past) step.emit('agentResuming', {});
      else step.emit('agentStarting', { input });
      if (typeof prompt === 'function') step.frame = { ...frame, prompt: await prompt(step.ctx) };
      let completed: { output: unknown } | undefined;
      const result = await through(agent.wrapAgent, input, step.ctx, (given) =>
        runStrategy(step, given).then((output) => {
          completed = { output };
          return output;
        }),
      );
      // Only now, since a feature may refuse to let the output be seen.
      if (completed) step.emit('strategyCompleted', { strategy: strategy.name, ...completed });
      return result;
    } catch (error) {
      if (nested) step.emit('agentExecutionFailed', { error: toError(error) });
      throw error;
    }
  });
}

function runStrategy(step: Scope, input: unknown): Promise<unknown> {
  const { id, strategy, output: schema } = step.frame.agent;
  if (!step.past) step.emit('strategyStarting', { strategy: strategy.name });
  const running = Promise.resolve(strategy.run(input, step));
  if (!schema || strategy.shapesOutput) return running;
  return running.then((output) => conform(schema, output, `The output of ${id}`));
}

/** Runs another agent inside this run, so that its approvals, usage and cancellation are the run's. */
export function runSubAgent(
  scope: Scope,
  callee: AgentDefinition,
  input: unknown,
  history?: 'shared',
): Promise<unknown> {
  const agent = inherit(scope.frame.agent, callee);
  const frame = history
    ? frameFor(agent, scope.history, scope.frame.storage, scope.frame.quiet)
    : frameFor(agent, scope.forkHistory('empty'), new Storage(scope.frame.storage.depth + 1), true);
  return runAgent(scope, frame, input);
}

/** Parses a value, or throws an error that lists what is wrong with it. */
export async function conform<T>(schema: Schema<T>, value: unknown, subject: string): Promise<T> {
  const parsed = await schema.parse(value);
  if (parsed.issues) throw new HeddleError('INVALID_VALUE', `${subject} is invalid:\n${describeIssues(parsed.issues)}`);
  return parsed.value;
}
