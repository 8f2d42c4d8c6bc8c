import type { Message, Part } from '../llm/message';
import type { AgentStrategy } from '../runtime/agent-definition';
import { misuse } from '../runtime/errors';
import { executeTools } from '../runtime/execute-tools';
import { type RequestInput, requestModel } from '../runtime/request-model';
import { requestStructured } from '../runtime/request-structured';
import { toText } from '../tools/render-result';
import { ANSWERING } from './answer';

const ROLES: ReadonlySet<unknown> = new Set(['system', 'user', 'assistant', 'tool']);

/** Asks the model and runs its calls, until a reply has none. */
export const basicStrategy: AgentStrategy = {
  kind: 'basic',
  name: 'basic',
  counts: 'model',
  usesModel: true,
  shapesOutput: true,
  async run(input, scope) {
    const { output } = scope.frame.agent;
    if (output) return requestStructured(scope, toRequestInput(input), output, { useTools: true });
    let reply = await requestModel(scope, toRequestInput(input), ANSWERING);
    while (reply.toolCalls.length > 0) {
      const results = await executeTools(scope, reply.toolCalls);
      if (results.some(({ name, isError }) => !isError && scope.frame.tools.get(name)?.endsLoop)) break;
      // The results reach the model through the history.
      reply = await requestModel(scope, [], ANSWERING);
    }
    return reply.text;
  },
};

/** Text and messages as they are, and any other input as JSON. */
export function toRequestInput(input: unknown): RequestInput {
  if (input === undefined)
    throw misuse(
      'The input is undefined, so there is nothing to ask the model. Give the agent text, messages or data.',
    );
  const items: unknown[] = Array.isArray(input) ? input : [input];
  return items.every(isMessage) ? (input as RequestInput) : toText(input);
}

/** A user's own data may have fields of these names too. */
function isMessage(item: unknown): boolean {
  const { role, parts } = (item ?? {}) as Partial<Message>;
  return ROLES.has(role) && Array.isArray(parts) && parts.every((part: Part | null) => typeof part?.type === 'string');
}
