import type { HeddleApp } from '../../app/heddle-app';
import type { RunRecord } from '../../journal/run-record';
import type { Secrets } from '../../journal/secrets';
import type { Pending } from '../../runtime/pending';
import { AgentRef } from '../../runtime/runs/agent-ref';
import { type Outcome, outcomeOf } from '../../runtime/runs/outcome';
import { Run } from '../../runtime/runs/run';
import { publicView } from '../http/client-view';
import type { HttpLimits, HttpOptions } from '../http/options';
import { Admission, isRunId } from './admission';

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
export class Desk extends Admission {
  constructor(
    readonly app: HeddleApp,
    options: Omit<ServingOptions, 'authenticate'>,
  ) {
    super(options);
  }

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
    if (!isRunId(runId)) return undefined;
    const run = await this.app.runner.store.get(runId);
    return run?.agent === agentId && run.user === user && run.sessionId.startsWith(sessionPrefix) ? run : undefined;
  }

  handle(record: RunRecord): Run {
    return new Run(this.app.runner, record);
  }

  async answer(visitor: Visitor, run: Run, pending: Pending, answer: unknown): Promise<Run> {
    await this.assertMayAnswer(visitor, pending);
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

  private drive(user = '', go: () => Promise<Run>): Promise<Run> {
    return this.admit(user, go, (run, free) => {
      const ended = (outcome: Outcome): void => {
        free();
        if (outcome.status === 'failed' && !isForCaller(outcome.error)) this.report(outcome.error);
      };
      run.outcome().then(ended, free);
      return run;
    });
  }
}

/** Goes by the code, which an error keeps in the store. */
export function isForCaller(error: Error): boolean {
  return 'code' in error && error.code === 'FOR_CALLER';
}
