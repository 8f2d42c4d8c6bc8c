import { type Message, userMessage } from '../../../llm/message';
import type { AgentStrategy } from '../../../runtime/agent-definition';
import { MaxIterationsError } from '../../../runtime/errors';
import { executeTools } from '../../../runtime/execute-tools';
import { requestModel, toMessages } from '../../../runtime/request-model';
import { requestStructured } from '../../../runtime/request-structured';
import type { RunContext } from '../../../runtime/run-context';
import type { Scope } from '../../../runtime/scope';
import { fromJsonSchema } from '../../../schema/json-schema';
import type { JsonSchema, Schema } from '../../../schema/schema';
import { ANSWERING } from '../../answer';
import { toRequestInput } from '../../basic';
import { assess } from '../planner';
import { plannerLoop, type Phases, type Progress } from '../planner-loop';
import type { PlanProgress, Verdict } from '../progress';
import { ANSWER_PROMPT, criticPrompt, planPrompt, stepPrompt } from './prompts';

export interface LlmPlannerOptions<Input = string> {
  /** After each step, the last included, the model reviews the work and may ask for a new plan. */
  readonly critic?: boolean;
  /** Runs after each step, and may run again after a crash. The critic is asked only if it returns `'continue'`. */
  readonly assessPlan?: (
    progress: PlanProgress<{ lastResult: string }, Input>,
    ctx: RunContext,
  ) => Verdict | Promise<Verdict>;
}

/** A small `maxIterations` asks for a short plan, not for steps that cannot use tools. */
const MIN_REQUESTS = 10;

const planSchema = lazySchema<{ goal: string; steps: string[] }>({
  goal: { type: 'string', description: 'What the task must achieve' },
  steps: { type: 'array', items: { type: 'string' }, description: 'One instruction for each step, in order' },
});

const reviewSchema = lazySchema<{ reason: string; replan: boolean }>({
  reason: { type: 'string', description: 'What is wrong, or why the work is on course' },
  replan: { type: 'boolean', description: 'Whether a new plan is needed' },
});

/** The model writes a plan, carries it out step by step with the agent's tools, and then answers the whole task. */
export function llmPlanner<Input = string>(options: LlmPlannerOptions<Input> = {}): AgentStrategy {
  return {
    kind: 'planner',
    name: 'llmPlanner',
    counts: 'action',
    usesModel: true,
    shapesOutput: true,
    run: (input, scope) => plannerLoop(input, scope, phasesOf(options, toMessages(toRequestInput(input)))),
  };
}

function phasesOf<Input>({ critic, assessPlan }: LlmPlannerOptions<Input>, task: readonly Message[]): Phases {
  // Planning stays out of the conversation, so the task enters it with the first step.
  const say = ({ completed }: Progress, text: string) => [...(completed.length === 0 ? task : []), userMessage(text)];
  return {
    start: () => Object.freeze({ lastResult: '' }),

    async buildPlan(progress, step) {
      const request = say(progress, planPrompt(progress, step.frame.tools.specs));
      const { goal, steps } = await requestStructured(step, request, planSchema(), { history: 'read' });
      return { goal, actions: steps };
    },

    async executeStep(action, progress, step) {
      step.frame = { ...step.frame, quiet: true };
      return { lastResult: await workOn(step, say(progress, stepPrompt(action, progress))) };
    },

    async check(progress, scope) {
      const code = { where: `assessPlan of ${scope.frame.agent.id}`, idempotent: true };
      const typed = progress as PlanProgress<{ lastResult: string }, Input>;
      const verdict = assessPlan ? await assess(scope, code, (ctx) => assessPlan(typed, ctx)) : 'continue';
      if (verdict !== 'continue' || !critic) return verdict;
      const { replan, reason } = await requestStructured(scope, criticPrompt(progress), reviewSchema(), {
        history: 'read',
      });
      return replan ? { replan: reason } : 'continue';
    },

    async finish(progress, scope) {
      const { agent, tools } = scope.frame;
      const request = say(progress, ANSWER_PROMPT);
      if (agent.output) return requestStructured(scope, request, agent.output);
      return workOn(scope, request, tools.specs.length > 0 ? 'none' : undefined);
    },
  };
}

/** The tool loop. `maxIterations` counts a planner's steps, so the requests within one are bounded here. */
async function workOn(scope: Scope, request: readonly Message[], toolChoice?: 'none'): Promise<string> {
  const { id, maxIterations } = scope.frame.agent;
  const limit = Math.max(maxIterations, MIN_REQUESTS);
  let reply = await requestModel(scope, request, { ...ANSWERING, toolChoice });
  for (let requests = 1; reply.toolCalls.length > 0; requests++) {
    await executeTools(scope, reply.toolCalls);
    if (requests >= limit) throw new MaxIterationsError(id, limit, 'model requests in one step');
    reply = await requestModel(scope, [], { ...ANSWERING, toolChoice });
  }
  return reply.text;
}

function lazySchema<T>(properties: Record<string, JsonSchema>): () => Schema<T> {
  const json = { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
  let schema: Schema<T> | undefined;
  return () => (schema ??= fromJsonSchema(json) as Schema<T>);
}
