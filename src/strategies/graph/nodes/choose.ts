import { type Message, type Part, toolMessage, type ToolResult } from '../../../llm/message';
import { type Choice, type Reply, toChoice } from '../../../llm/reply';
import { misuse } from '../../../runtime/errors';
import {
  type RequestInput,
  requestModel,
  type RequestOptions,
  toMessages,
  withDistinctIds,
} from '../../../runtime/request-model';
import type { Scope } from '../../../runtime/scope';
import { GraphNode, type Work } from '../graph-node';
import { aside } from './aside';

/**
 * Asks for several replies, two by default, and goes on with the one whose index `select` gives. Only that one enters
 * the conversation. Its input is that of `requestLLM` or of `sendToolResults`.
 */
export function choose(
  select: Work<Choice[], number>,
  { numberOfChoices = 2, ...options }: Omit<RequestOptions, 'history'> = {},
): GraphNode<RequestInput | readonly ToolResult[], Reply> {
  return new GraphNode(async (site) => {
    site.requests({ ...options, numberOfChoices });
    const selector = await site.build(select, 'select');

    const run = async (input: unknown, step: Scope): Promise<Reply> => {
      const messages = messagesFor(input, step);
      const reply = await requestModel(step, messages, {
        ...options,
        numberOfChoices,
        history: 'read',
        tools: step.frame.tools.specs,
      });
      const choices = [reply, ...(reply.alternatives ?? [])].map(({ parts }) =>
        toChoice(withDistinctIds(parts, step.key)),
      );
      // The selector should see the question, but a failure must leave no trace of it.
      const asked = {
        kind: selector.kind,
        run: (given: unknown, fork: Scope) => selector.run(given, append(fork, messages)),
      };
      const index = (await aside(site.where, asked, [...choices], step)) as number;
      const chosen = Number.isInteger(index) ? choices[index] : undefined;
      if (!chosen)
        throw misuse(`${site.where} must select one of its ${choices.length} choices by index, not ${index}.`);

      append(step, [...messages, { role: 'assistant', parts: chosen.parts }]);
      const finishReason = index === 0 ? reply.finishReason : chosen.toolCalls.length > 0 ? 'toolCalls' : 'stop';
      return { ...reply, ...chosen, finishReason, alternatives: choices.filter((choice) => choice !== chosen) };
    };
    return { kind: 'choose', subgraphs: selector.subgraphs, run };
  });
}

function messagesFor(input: unknown, { history }: Scope): readonly Message[] {
  if (!Array.isArray(input) || !input.some((item: Part) => item?.type === 'toolResult'))
    return toMessages(input as RequestInput);
  const news = (input as ToolResult[]).filter((result) => !history.hasResult(result));
  return news.length > 0 ? [toolMessage(...news)] : [];
}

function append(step: Scope, messages: readonly Message[]): Scope {
  for (const message of messages) step.ctx.history.append(message);
  return step;
}
