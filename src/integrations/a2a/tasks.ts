import { randomUUID } from 'node:crypto';
import {
  type ListTasksRequest,
  type ListTasksResponse,
  type Message,
  type StreamResponse,
  type Task,
  TaskState,
} from '@a2a-js/sdk';
import {
  RequestMalformedError,
  TaskNotCancelableError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from '@a2a-js/sdk/errors';
import { isOver, type RunRecord } from '../../journal/run-record';
import type { AgentDefinition } from '../../runtime/agent-definition';
import { pendingOf } from '../../runtime/runs/outcome';
import type { Run } from '../../runtime/runs/run';
import type { Caller } from '../http/authenticate';
import { checkSessionId, storedSessionId } from '../http/client-session';
import type { Desk } from '../serving/desk';
import { toMessage } from './parts';
import { answerIn, inputIn } from './read-message';
import { STATES, toTask } from './to-task';

const MAX_LISTED = 1000;

/** One caller's runs of one agent, as A2A tasks. A context is a session, with ids of the caller's own. */
export class Tasks {
  private readonly prefix: string;

  constructor(
    private readonly desk: Desk,
    private readonly agent: AgentDefinition,
    private readonly caller: Caller,
  ) {
    this.prefix = `a2a:${storedSessionId(caller.user, agent.id, '')}`;
  }

  /** Starts a task, or answers the one that the message names. */
  async send(message: Message | undefined): Promise<Run> {
    if (!message?.messageId || message.parts.length === 0)
      throw new RequestMalformedError('Send a message with a messageId and parts.');
    if (message.taskId) return this.answer(message);
    const sessionId = this.prefix + checkSessionId(message.contextId || randomUUID(), 'contextId');
    const [waiting] = message.contextId ? await this.desk.app.listRuns({ sessionId, status: 'waiting', limit: 1 }) : [];
    if (waiting)
      throw new UnsupportedOperationError(
        `Task ${waiting.id} in this context needs input. Answer it by its taskId, or cancel it.`,
      );
    return this.desk.start(this.caller, this.agent.id, inputIn(message, this.agent), sessionId);
  }

  async get(id: string): Promise<Task> {
    return this.show(await this.find(id));
  }

  async cancel(id: string): Promise<Task> {
    await this.desk.handle(await this.find(id)).cancel();
    const record = await this.find(id);
    if (record.status !== 'cancelled') throw new TaskNotCancelableError('The task has ended.');
    return this.show(record);
  }

  async subscribe(id: string): Promise<Run> {
    const record = await this.find(id);
    if (isOver(record.status)) throw new UnsupportedOperationError('The task has ended. Read it with GetTask.');
    return this.desk.handle(record);
  }

  /** The task, its text as it is written, and how it came to rest. A reader who leaves does not stop the run. */
  async *stream(run: Run, gone: AbortSignal): AsyncGenerator<StreamResponse, void, undefined> {
    const { id: taskId, contextId, status: first } = await this.get(run.id);
    const ids = { taskId, contextId, metadata: undefined };
    const working = (message?: Message) => ({
      state: TaskState.TASK_STATE_WORKING,
      message,
      timestamp: first?.timestamp,
    });
    const events = run.events();
    const leave = (): void => void events.return?.();
    gone.addEventListener('abort', leave);
    try {
      // Clients stop reading at a state of rest, so a quick run's text would be lost if that came first.
      yield {
        payload: {
          $case: 'task',
          value: { id: taskId, contextId, status: working(), artifacts: [], history: [], metadata: undefined },
        },
      };
      for await (const event of gone.aborted ? [] : events) {
        if (event.type !== 'textDelta') continue;
        yield {
          payload: {
            $case: 'statusUpdate',
            value: { ...ids, status: working(toMessage('ROLE_AGENT', [event.text], ids)) },
          },
        };
      }
    } finally {
      gone.removeEventListener('abort', leave);
      leave();
    }
    const { artifacts, status } = await this.get(taskId);
    for (const artifact of artifacts)
      yield { payload: { $case: 'artifactUpdate', value: { ...ids, artifact, append: false, lastChunk: true } } };
    yield { payload: { $case: 'statusUpdate', value: { ...ids, status } } };
  }

  async list({
    contextId,
    status,
    pageSize = 50,
    pageToken,
    statusTimestampAfter,
  }: ListTasksRequest): Promise<ListTasksResponse> {
    const since = statusTimestampAfter ? Date.parse(statusTimestampAfter) : 0;
    const offset = Number(pageToken);
    if (!(pageSize >= 1 && pageSize <= 100 && Number.isInteger(offset) && offset >= 0) || Number.isNaN(since)) {
      throw new RequestMalformedError(
        'Give a pageSize from 1 to 100, the pageToken of the last page, and an ISO time.',
      );
    }
    const sessionId = contextId ? this.prefix + checkSessionId(contextId, 'contextId') : undefined;
    const runs = await this.desk.app.runner.store.list({
      agent: this.agent.id,
      user: this.caller.user,
      sessionId,
      limit: MAX_LISTED,
    });
    // The SDK's client sends UNRECOGNIZED for a state that was left out.
    const anyState = status <= TaskState.TASK_STATE_UNSPECIFIED;
    const found = runs
      .filter(
        (run) =>
          run.sessionId.startsWith(this.prefix) &&
          run.updatedAt >= since &&
          (anyState || STATES[run.status] === status),
      )
      .sort((a, b) => b.updatedAt - a.updatedAt);
    const end = offset + pageSize;
    const tasks = found.slice(offset, end).map((record) => this.show(record));
    return { tasks, pageSize, totalSize: found.length, nextPageToken: end < found.length ? String(end) : '' };
  }

  private async answer(message: Message): Promise<Run> {
    const record = await this.find(message.taskId);
    if (message.contextId && this.prefix + message.contextId !== record.sessionId)
      throw new RequestMalformedError('The task is in another context.');
    const wanted: unknown = message.metadata?.pendingId;
    const pending = pendingOf(record).find(({ id }) =>
      wanted === undefined ? record.status === 'waiting' : id === wanted,
    );
    if (!pending)
      throw new UnsupportedOperationError('The task is not waiting for this input. Leave out taskId to start another.');
    return this.desk.answer(this.caller, this.desk.handle(record), pending, answerIn(message, pending));
  }

  private async find(id: string): Promise<RunRecord> {
    const record = await this.desk.find(this.caller, this.agent.id, id, this.prefix);
    if (!record) throw new TaskNotFoundError('You have no task with this id.');
    return record;
  }

  private show(record: RunRecord): Task {
    return toTask(record, record.sessionId.slice(this.prefix.length), this.desk);
  }
}
