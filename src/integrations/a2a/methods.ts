import type { AgentCard, StreamResponse } from '@a2a-js/sdk';
import { type A2AError, PushNotificationNotSupportedError, UnsupportedOperationError } from '@a2a-js/sdk/errors';
import type { A2ARequestHandler } from '@a2a-js/sdk/server';
import type { Run } from '../../runtime/runs/run';
import type { Tasks } from './tasks';

/** The protocol's methods for one request. The SDK would send any error's message, so `failed` gets each one first. */
export function methodsOf(
  tasks: Tasks,
  card: () => AgentCard,
  gone: AbortSignal,
  failed: (error: unknown) => never,
): A2ARequestHandler {
  const refuse = (error: A2AError): Promise<never> => Promise.reject(error).catch(failed);
  const noPush = () => refuse(new PushNotificationNotSupportedError());
  async function* stream(open: () => Promise<Run>): AsyncGenerator<StreamResponse, void, undefined> {
    yield* tasks.stream(await open(), gone);
  }
  return {
    async sendMessage({ message, configuration }) {
      if (configuration?.taskPushNotificationConfig) return noPush();
      const run = await tasks.send(message).catch(failed);
      if (!configuration?.returnImmediately) await run.outcome().catch(failed);
      return tasks.get(run.id).catch(failed);
    },
    sendMessageStream: ({ message, configuration }) =>
      stream(() => (configuration?.taskPushNotificationConfig ? noPush() : tasks.send(message))),
    resubscribe: ({ id }) => stream(() => tasks.subscribe(id)),
    getTask: ({ id }) => tasks.get(id).catch(failed),
    cancelTask: ({ id }) => tasks.cancel(id).catch(failed),
    listTasks: (query) => tasks.list(query).catch(failed),
    getAgentCard: async () => card(),
    getAuthenticatedExtendedAgentCard: () => refuse(new UnsupportedOperationError('This agent has no extended card.')),
    createTaskPushNotificationConfig: noPush,
    getTaskPushNotificationConfig: noPush,
    listTaskPushNotificationConfigs: noPush,
    deleteTaskPushNotificationConfig: noPush,
  };
}
