import { invalidOption } from '../errors/invalid-option';
import { userMessage } from '../llm/message';
import type { AgentStrategy } from '../runtime/agent-definition';
import { executeTools } from '../runtime/execute-tools';
import { requestModel, toMessages } from '../runtime/request-model';
import { requestStructured } from '../runtime/request-structured';
import { runStep } from '../runtime/run-step';
import { ANSWERING } from './answer';
import { toRequestInput } from './basic';

export interface ReActOptions {
  /** It reasons first, after the first round of calls, and then after every so many rounds: 1 by default. */
  readonly reasoningInterval?: number;
  readonly reasoningPrompt?: string;
}

const REASON = 'Think about the task and what you know so far, and plan your next step. Do not act yet.';
// Several providers refuse a request that ends with the model's own turn.
const ACT = 'Now take that step: call a tool, or give your final answer.';
const CONCLUDE = 'Give that answer in the required form.';

/** A loop that alternates reasoning in text, with no tool allowed, and acting. */
export function reAct({ reasoningInterval = 1, reasoningPrompt = REASON }: ReActOptions = {}): AgentStrategy {
  if (!Number.isInteger(reasoningInterval) || reasoningInterval < 1) {
    const message = `reAct: "reasoningInterval" is ${reasoningInterval}. Give a whole number of 1 or more.`;
    throw invalidOption(message);
  }
  return {
    kind: 'basic',
    name: 'reAct',
    counts: 'model',
    usesModel: true,
    shapesOutput: true,
    async run(input, scope) {
      const { output } = scope.frame.agent;
      // The reasoning is not the answer, so it stays out of the text that is streamed.
      const reasoning = { kind: 'reasoning', name: '', frame: { ...scope.frame, quiet: true } };
      for (let rounds = 0; ; rounds++) {
        const reasons = rounds === 0 || (rounds - 1) % reasoningInterval === 0;
        if (reasons) {
          const messages = [...(rounds === 0 ? toMessages(toRequestInput(input)) : []), userMessage(reasoningPrompt)];
          await runStep(
            scope,
            reasoning,
            async (step) => void (await requestModel(step, messages, { toolChoice: 'none' })),
          );
        }
        const reply = await requestModel(scope, reasons ? ACT : [], output ? {} : ANSWERING);
        if (reply.toolCalls.length === 0) return output ? requestStructured(scope, CONCLUDE, output) : reply.text;
        await executeTools(scope, reply.toolCalls);
      }
    },
  };
}
