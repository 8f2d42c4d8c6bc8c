import type { HeddleApp } from '../../app/heddle-app';
import { HeddleError } from '../../errors/heddle-error';
import type { RunRecord } from '../../journal/run-record';
import type { Secrets } from '../../journal/secrets';
import type { Pending } from '../../runtime/pending';
import { AgentRef } from '../../runtime/runs/agent-ref';
import { type Outcome, outcomeOf } from '../../runtime/runs/outcome';
import { Run } from '../../runtime/runs/run';
import { publicView } from '../http/client-view';
import { HttpError } from '../http/http-error';
import { type HttpLimits, type HttpOptions, limitsOf, logError } from '../http/options';
import { RunSlots } from '../http/run-slots';

/** What the MCP and A2A handlers share with `httpHandler`. */
export interface ServingOptions extends Pick<HttpOptions, 'authenticate' | 'mayAnswer' | 'onError'> {
  readonly limits?: Partial<Pick<HttpLimits, 'bodyBytes' | 'bodyDepth' | 'runs' | 'runsPerUser'>>;
}

/** A stdio server's caller may have no name. */
export interface Visitor {
  readonly user?: string;
  readonly secrets?: Secrets;
}

/** An app's runs as a protocol server drives them for its callers: within the limits, and each caller's own. */
export class Desk {
  readonly limits: HttpLimits;
  private readonly slots: RunSlots;

  constructor(
    readonly app: HeddleApp,
    private readonly options: Omit<ServingOptions, 'authenticate'>,
  ) {
    this.limits = limitsOf(options.limits);
    this.slots = new RunSlots(this.limits);
  }

  readonly report = (error: Error): void => {
    Promise.resolve(error)
      .then(this.options.onError ?? logError)
      .catch(logError);
  };

  start({ user, secrets }: Visitor, agentId: string, input: unknown, sessionId: string): Promise<Run> {
    const agent = new AgentRef<unknown, unknown>(this.app.runner, agentId, false);
    return this.drive(user, () => agent.start(input, { sessionId, user, secrets }));
  }

  /** Nothing for a run that is not this user's, of this agent, in a session of this protocol. */
  async find(
    { user }: Visitor,
    agentId: string,
    runId: unknown,
    sessionPrefix: string,
  ): Promise<RunRecord | undefined> {
    if (typeof runId !== 'string' || !/^[\w-]{1,64}$/.test(runId)) return undefined;
    const run = await this.app.runner.store.get(runId);
    return run?.agent === agentId && run.user === user && run.sessionId.startsWith(sessionPrefix) ? run : undefined;
  }

  handle(record: RunRecord): Run {
    return new Run(this.app.runner, record);
  }

  async mayAnswer({ user = '' }: Visitor, pending: Pending): Promise<boolean> {
    return !this.options.mayAnswer || Boolean(await this.options.mayAnswer(pending, user));
  }

  async answer(visitor: Visitor, run: Run, pending: Pending, answer: unknown): Promise<Run> {
    if (!(await this.mayAnswer(visitor, pending))) throw new HttpError(403, 'FORBIDDEN', 'You may not answer this.');
    return this.drive(visitor.user, () => run.answer(pending.id, answer, { secrets: visitor.secrets }).then(() => run));
  }

  /** From the store, where secrets are masked. */
  outcome(record: RunRecord): Outcome | undefined {
    return outcomeOf(record, this.app.runner.environment.codec);
  }

  /** What a remote caller is told of a failed run. */
  explain(error: Error): string {
    return publicView().error(error).message;
  }

  private async drive(user = '', go: () => Promise<Run>): Promise<Run> {
    const free = this.slots.take(user);
    try {
      const run = await go();
      const ended = (outcome: Outcome): void => {
        free();
        if (outcome.status === 'failed' && !isForCaller(outcome.error)) this.report(outcome.error);
      };
      run.outcome().then(ended, free);
      return run;
    } catch (error) {
      free();
      const invalid = error instanceof HeddleError && error.code === 'INVALID_VALUE';
      throw invalid ? new HttpError(400, 'INVALID_VALUE', error.message.slice(0, 4000)) : error;
    }
  }
}

/** Goes by the code, which an error keeps in the store. */
export function isForCaller(error: Error): boolean {
  return 'code' in error && error.code === 'FOR_CALLER';
}
