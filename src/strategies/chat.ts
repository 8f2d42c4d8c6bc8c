import { toolMessage } from '../llm/message';
import type { ToolSpec } from '../llm/model';
import type { AgentStrategy } from '../runtime/agent-definition';
import { executeTools } from '../runtime/execute-tools';
import { requestModel } from '../runtime/request-model';
import { ANSWERING } from './answer';
import { toRequestInput } from './basic';

const EXIT: ToolSpec = {
  name: '__exit__',
  description: 'End the conversation',
  parameters: { type: 'object', properties: {}, required: [], additionalProperties: false },
};
const FINISHED = 'Chat finished';

/**
 * A loop for an agent that talks through its tools. The model is reminded until it calls one. After that, a reply
 * without calls ends the run, and so does a call to `__exit__`.
 */
export function chat(): AgentStrategy {
  return {
    kind: 'basic',
    name: 'chat',
    counts: 'model',
    usesModel: true,
    async run(input, scope) {
      const tools = [...scope.frame.tools.specs.filter(({ name }) => name !== EXIT.name), EXIT];
      const names = tools.map(({ name }) => name).join(', ');
      const reminder = `Do not answer in plain text. Call one of your tools: ${names}.`;
      let reply = await requestModel(scope, toRequestInput(input), { tools });
      while (reply.toolCalls.length === 0) reply = await requestModel(scope, reminder, { tools });

      while (reply.toolCalls.length > 0) {
        await executeTools(
          scope,
          reply.toolCalls.filter(({ name }) => name !== EXIT.name),
        );
        const exit = reply.toolCalls.find(({ name }) => name === EXIT.name);
        if (exit) {
          scope.ctx.history.append(
            toolMessage({ type: 'toolResult', id: exit.id, name: exit.name, text: FINISHED, isError: false }),
          );
          return FINISHED;
        }
        reply = await requestModel(scope, [], { ...ANSWERING, tools });
      }
      return reply.text;
    },
  };
}
