import type { HeddleApp } from '../../app/heddle-app';
import type { RunRecord } from '../../journal/run-record';
import type { AgentDefinition } from '../../runtime/agent-definition';
import { outcomeOf, pendingOf } from '../../runtime/runs/outcome';
import { Run } from '../../runtime/runs/run';
import { Admission, invalidValue, isRunId } from '../serving/admission';
import type { Caller } from './authenticate';
import { clientSessionId, storedSessionId } from './client-session';
import { type ClientView, FULL_VIEW, publicView, shownOutcome } from './client-view';
import { HttpError, noSuchRun, notPending } from './http-error';
import type { HttpOptions } from './options';
import type { Source } from './stream-tape';
import { Tapes } from './tapes';

/** An app's runs as clients may use them. Every route goes through here, so the rules of access are in one place. */
export class Gateway extends Admission {
  private readonly served: HttpOptions['agents'];
  private readonly view: ClientView;
  private readonly tapes: Tapes;

  /** A `trusted` caller reaches every user's runs, names sessions as the store does, and is shown everything. */
  constructor(
    private readonly app: HeddleApp,
    options: HttpOptions,
    readonly trusted: boolean,
  ) {
    super(options);
    this.served = options.agents;
    this.view = trusted ? FULL_VIEW : publicView(options.show);
    this.tapes = new Tapes(this.view, this.limits, this.report);
  }

  agents(): AgentDefinition[] {
    return this.served.map((type) => this.app.runner.environment.agent(type));
  }

  agent(id: string): AgentDefinition {
    const agent = this.agents().find((one) => one.id === id);
    if (!agent) throw new HttpError(404, 'UNKNOWN_AGENT', 'No agent with this id is served here.');
    return agent;
  }

  async start(caller: Caller, agent: AgentDefinition, input: unknown, session?: string): Promise<Source> {
    // Without a schema nothing would stop a client from sending messages with roles of its choice.
    if (!agent.input && typeof input !== 'string') throw invalidValue('"input" must be a string.');
    const { user, secrets } = caller;
    const sessionId = session === undefined ? undefined : this.sessionId(caller, agent, session);
    return this.drive(caller, () => this.app.agent(agent.type).start(input as string, { sessionId, user, secrets }));
  }

  async find(caller: Caller, runId: string): Promise<RunRecord> {
    const run = isRunId(runId) ? await this.app.runner.store.get(runId) : undefined;
    const served = run && this.agents().some(({ id }) => id === run.agent);
    if (!served || (run.user !== caller.user && !this.trusted)) throw noSuchRun();
    return run;
  }

  /** The newest run of a session, or the one that waits. */
  async inSession(caller: Caller, agent: AgentDefinition, session: string, status?: 'waiting') {
    const sessionId = this.sessionId(caller, agent, session);
    const runs = await this.app.runner.store.list({ sessionId, status, limit: 1 });
    return runs.find((run) => run.agent === agent.id && (run.user === caller.user || this.trusted));
  }

  /** The source starts with what the answer leads to. */
  async answer(caller: Caller, record: RunRecord, pendingId: string, answer: unknown): Promise<Source> {
    const pending = pendingOf(record).find(({ id }) => id === pendingId);
    if (!pending) throw notPending();
    await this.assertMayAnswer(caller, pending);
    return this.revive(caller, record, (run) => run.answer(pendingId, answer, { secrets: caller.secrets }));
  }

  retry(caller: Caller, record: RunRecord): Promise<Source> {
    if (record.status !== 'failed') throw new HttpError(409, 'NOT_FAILED', 'Only a failed run can be retried.');
    return this.revive(caller, record, (run) => run.retry({ secrets: caller.secrets }));
  }

  cancel(record: RunRecord): Promise<void> {
    return new Run(this.app.runner, record).cancel();
  }

  /** The run's events after an id, whoever started it and wherever it executes. */
  follow(record: RunRecord, after: number): Source {
    const tape = this.tapes.find(record.id);
    if (tape?.recording) return { runId: record.id, tape, after };
    const outcome = outcomeOf(record, this.app.runner.environment.codec);
    if (outcome) return { runId: record.id, tape, ending: shownOutcome(outcome, this.view), after };
    return { runId: record.id, tape: this.tapes.record(new Run(this.app.runner, record)), after };
  }

  describe(record: RunRecord) {
    const { id, agent, user = '', status, createdAt, updatedAt } = record;
    const sessionId = this.trusted ? record.sessionId : clientSessionId(user, agent, record.sessionId);
    const outcome = outcomeOf(record, this.app.runner.environment.codec);
    return { id, agent, sessionId, status, createdAt, updatedAt, ...(outcome && shownOutcome(outcome, this.view)) };
  }

  private sessionId(caller: Caller, agent: AgentDefinition, session: string): string {
    return this.trusted ? session : storedSessionId(caller.user, agent.id, session);
  }

  private revive(caller: Caller, record: RunRecord, change: (run: Run) => Promise<void>): Promise<Source> {
    const run = new Run(this.app.runner, record);
    return this.drive(caller, () => change(run).then(() => run), this.tapes.find(record.id)?.lastId, record.id);
  }

  /** Sets a run going, within the limits, and records it. */
  private drive(caller: Caller, go: () => Promise<Run>, after = 0, runId = ''): Promise<Source> {
    // A second answer to a run that is under way is no second run.
    const user = this.tapes.find(runId)?.recording ? undefined : caller.user;
    return this.admit(user, go, (run, free) => {
      const tape = this.tapes.record(run);
      void tape.turn.then(free);
      return { runId: run.id, tape, after };
    });
  }
}
