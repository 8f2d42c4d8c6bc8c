import { randomUUID } from 'node:crypto';
import type { CallToolResult, ElicitResult, InputRequiredResult, ServerContext } from '@modelcontextprotocol/server';
import { toError } from '../../errors/to-error';
import type { Pending } from '../../runtime/pending';
import type { Run } from '../../runtime/runs/run';
import type { Arguments } from '../../tools/tool-definition';
import { HttpError, noSuchRun, toHttpError } from '../http/http-error';
import { describePending } from '../serving/describe-pending';
import { type Desk, isForCaller, type Visitor } from '../serving/desk';
import { answerIn, formFor } from './forms';
import type { Published } from './publish';
import { errorResult } from './write-result';

/** How long a form may stay open. */
export const ANSWER_MS = 600_000;
const SESSION_PREFIX = 'mcp:';

/** One `tools/call` request. */
export interface Call {
  readonly published: Published;
  readonly args: Arguments;
  readonly visitor: Visitor;
  readonly request: ServerContext['mcpReq'];
  readonly canElicit: boolean;
}

/**
 * Serves calls as runs. A run that waits gives the client a form and the run's id, and the client calls again with
 * both, so nothing is held in memory meanwhile. For clients of older protocol versions the SDK plays that part.
 */
export class Calls {
  private readonly expiries = new Map<string, () => void>();

  /** A `local` caller started this process, and is told why a call failed. */
  constructor(
    private readonly desk: Desk,
    private readonly local: boolean,
  ) {}

  async serve(call: Call): Promise<CallToolResult | InputRequiredResult> {
    const { published, args, visitor, request } = call;
    try {
      const runId = request.requestState();
      const run = await (runId === undefined
        ? this.desk.start(visitor, published.agentId, published.input(args), SESSION_PREFIX + randomUUID())
        : this.resume(call, runId));
      await this.follow(run, request);
      return await this.conclude(call, run);
    } catch (thrown) {
      const error = toError(thrown);
      return errorResult(
        this.local || isForCaller(error) ? error.message : toHttpError(error, this.desk.report).message,
      );
    }
  }

  private async resume({ published, visitor, request }: Call, runId: unknown): Promise<Run> {
    const record = await this.desk.find(visitor, published.agentId, runId, SESSION_PREFIX);
    if (!record) throw noSuchRun();
    const run = this.desk.handle(record);
    const [pending] = await run.pending();
    const reply = pending && (request.inputResponses?.[pending.id] as ElicitResult | undefined);
    if (!reply) return run;
    try {
      const accepted = reply.action === 'accept';
      if (!accepted && pending.kind === 'question') throw new HttpError(409, 'DECLINED', 'The question was declined.');
      await this.desk.answer(visitor, run, pending, accepted ? answerIn(reply.content, pending) : { approved: false });
    } catch (error) {
      // Unless another request got its answer in first, nobody will come back to this run.
      await this.cancelIfOpen(run, pending);
      throw error;
    } finally {
      this.stopExpiry(run.id);
    }
    return run;
  }

  /** Waits until the run is at rest, passing on its progress and the client's cancellation. */
  private async follow(run: Run, { signal, _meta, notify }: Call['request']): Promise<void> {
    const cancel = (): void => void run.cancel().catch(() => {});
    signal.addEventListener('abort', cancel);
    if (signal.aborted) cancel();
    try {
      const progressToken = _meta?.progressToken;
      for await (const event of progressToken === undefined ? [] : run.events()) {
        if (event.type !== 'custom' || event.name !== 'progress') continue;
        const { progress, total, message } = (event.data ?? {}) as Record<string, unknown>;
        if (typeof progress !== 'number') continue;
        await notify({ method: 'notifications/progress', params: { progressToken, progress, total, message } }).catch(
          () => {},
        );
      }
      await run.outcome();
    } finally {
      signal.removeEventListener('abort', cancel);
    }
  }

  private async conclude(call: Call, run: Run): Promise<CallToolResult | InputRequiredResult> {
    const record = await this.desk.app.runner.store.get(run.id);
    if (!record) throw noSuchRun();
    const outcome = this.desk.outcome(record);
    switch (outcome?.status) {
      case 'finished':
        return call.published.result(outcome.output);
      case 'failed':
        return errorResult(
          this.local || isForCaller(outcome.error) ? outcome.error.message : this.desk.explain(outcome.error),
        );
      case 'cancelled':
        return errorResult('The call was cancelled.');
      case 'waiting':
        return this.ask(call, run, outcome.pending[0]);
      default: {
        // Someone else answered in the meantime.
        const again = this.desk.handle(record);
        await this.follow(again, call.request);
        return this.conclude(call, again);
      }
    }
  }

  private async ask(
    { visitor, canElicit }: Call,
    run: Run,
    pending: Pending,
  ): Promise<CallToolResult | InputRequiredResult> {
    const allowed = await this.desk.mayAnswer(visitor, pending);
    if (!allowed || !canElicit) {
      await run.cancel();
      const why = allowed ? 'this client does not support elicitation' : 'you may not give it';
      return errorResult(
        `The call was stopped, because it needs a person's answer and ${why}: ${describePending(pending)}`,
      );
    }
    const expire = (): void => {
      this.expiries.delete(run.id);
      this.cancelIfOpen(run, pending).catch(() => {});
    };
    this.stopExpiry(run.id);
    this.expiries.set(run.id, this.desk.app.runner.environment.clock.after(ANSWER_MS, expire, { background: true }));
    return { resultType: 'input_required', inputRequests: { [pending.id]: formFor(pending) }, requestState: run.id };
  }

  private stopExpiry(runId: string): void {
    this.expiries.get(runId)?.();
    this.expiries.delete(runId);
  }

  private async cancelIfOpen(run: Run, pending: Pending): Promise<void> {
    if ((await run.pending()).some(({ id }) => id === pending.id)) await run.cancel();
  }
}
