import { setTimeout as sleep } from 'node:timers/promises';
import { Message, type Part, Role, SendMessageRequest, Task, TaskState, taskStateToJSON } from '@a2a-js/sdk';
import type { Client } from '@a2a-js/sdk/client';
import { HeddleError } from '../../errors/heddle-error';
import type { MediaPart } from '../../llm/message';
import { ask } from '../../runtime/ask';
import type { Pending } from '../../runtime/pending';
import type { RunContext } from '../../runtime/run-context';
import { valueFromJsonSchema } from '../../schema/json-schema';
import { readBytes } from '../serving/read-bytes';
import { dataIn, textIn, toMessage } from './parts';

interface Remote {
  readonly client: Client;
  readonly name: string;
  readonly serviceParameters: Record<string, string>;
}

/** A task as JSON, for the journal. */
type Stored = { readonly id?: string; readonly status?: unknown };

const BUSY = [TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING];
/** Why a step is stopped in this process while its run goes on in another. */
const HANDED_OVER = ['CLOSED', 'FENCED', 'STORE'];

/**
 * Hands a task to a remote agent and sees it through. What the agent asks goes to a person and never to the model,
 * which could otherwise approve its own request.
 */
export async function delegate(remote: Remote, input: unknown, ctx: RunContext): Promise<unknown> {
  const { signal } = ctx;
  let taskId = '';
  const cancel = (): void => {
    if (taskId && !HANDED_OVER.includes((signal.reason as HeddleError).code)) cancelTask(remote, taskId);
  };
  // This request is not aborted, because only its reply says which task there is to cancel.
  const start = async ({ idempotencyKey }: RunContext): Promise<unknown> => {
    const started = await send(remote, toMessage('ROLE_USER', [input], { messageId: idempotencyKey }));
    taskId = started.id ?? '';
    if (signal.aborted) cancel();
    return started;
  };

  signal.addEventListener('abort', cancel);
  try {
    let task = Task.fromJSON(await ctx.step('start', start));
    taskId = task.id;
    for (;;) {
      if (BUSY.includes(stateOf(task))) task = await wait(remote, taskId, ctx);
      if (stateOf(task) !== TaskState.TASK_STATE_INPUT_REQUIRED) return resultOf(task);
      const answer = await askPerson(remote, task, ctx);
      task = Task.fromJSON(await ctx.step('answer', (step) => send(remote, answer, step.signal)));
    }
  } finally {
    signal.removeEventListener('abort', cancel);
  }
}

/** A new task's id is journalled before its work is awaited. An answer blocks, or the old question might come back. */
async function send({ client, serviceParameters }: Remote, message: Message, signal?: AbortSignal): Promise<Stored> {
  const request = SendMessageRequest.fromJSON({ configuration: { returnImmediately: !message.taskId } });
  const reply = await client.sendMessage({ ...request, message }, { signal, serviceParameters });
  if (!('messageId' in reply)) return toStored(reply);
  return { status: { state: 'TASK_STATE_COMPLETED', message: Message.toJSON(reply) } };
}

async function wait({ client, serviceParameters }: Remote, id: string, ctx: RunContext): Promise<Task> {
  const poll = async ({ signal }: RunContext): Promise<unknown> => {
    for (let delay = 10, failures = 0; ; delay = Math.min(delay * 1.3, 2000)) {
      try {
        const task = await client.getTask({ id, tenant: '', historyLength: 1 }, { signal, serviceParameters });
        if (!BUSY.includes(stateOf(task))) return toStored(task);
        failures = 0;
      } catch (error) {
        if (signal.aborted || ++failures > 4) throw error;
      }
      await sleep(delay * 3 ** failures, undefined, { signal });
    }
  };
  return Task.fromJSON(await ctx.step('wait', poll, { idempotent: true }));
}

/** A Heddle agent also sends the schema of the answer, and the id that keeps it from going to a later question. */
async function askPerson({ name }: Remote, { id: taskId, contextId, status }: Task, ctx: RunContext): Promise<Message> {
  const parts = status?.message?.parts;
  const { pending } = (dataIn(parts) ?? {}) as { pending?: Partial<Pending> };
  const question = `${name} asks: ${textIn(parts) || JSON.stringify(dataIn(parts) ?? 'It needs more input.')}`;
  const answer = await ask(ctx.scope, question, valueFromJsonSchema(pending?.schema ?? { type: 'string' }));
  return toMessage('ROLE_USER', [answer], { taskId, contextId, metadata: pending && { pendingId: pending.id } });
}

function cancelTask({ client, serviceParameters }: Remote, id: string): void {
  client
    .cancelTask({ id, tenant: '', metadata: undefined }, { serviceParameters, signal: AbortSignal.timeout(5000) })
    .catch(() => {});
}

function resultOf(task: Task): unknown {
  const said = task.status?.message?.parts ?? [];
  if (stateOf(task) !== TaskState.TASK_STATE_COMPLETED) {
    const state = taskStateToJSON(stateOf(task)).replace('TASK_STATE_', '').replace('_', ' ').toLowerCase();
    throw new HeddleError('A2A_TASK', `The remote task is not done: its state is "${state}". ${textIn(said)}`.trim());
  }
  const items = [...task.artifacts.flatMap(({ parts }) => parts), ...said].map(readPart);
  if (items.length === 0) return undefined;
  return items.every((item) => typeof item === 'string') ? items.join('\n') : items;
}

function readPart({ content, mediaType, filename }: Part): string | MediaPart {
  if (content?.$case === 'data') return JSON.stringify(content.value);
  if (content?.$case !== 'raw') return content?.value ?? '';
  return readBytes(Buffer.from(content.value).toString('base64'), mediaType || undefined, filename || 'A file');
}

function stateOf({ status }: Task): TaskState {
  return status?.state ?? TaskState.TASK_STATE_UNSPECIFIED;
}

/** A task that is done may have its answer only in its history. */
function toStored(task: Task): Stored {
  const last = task.history.at(-1);
  const silent = task.artifacts.length === 0 && task.status && !task.status.message && last?.role === Role.ROLE_AGENT;
  return Task.toJSON({
    ...task,
    history: [],
    status: silent ? { ...task.status!, message: last } : task.status,
  }) as Stored;
}
