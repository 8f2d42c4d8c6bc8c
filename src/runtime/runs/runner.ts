import { AsyncResource } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { HeddleError } from '../../errors/heddle-error';
import type { Entry } from '../../journal/entry';
import type { RunRecord } from '../../journal/run-record';
import { SecretMask, type Secrets } from '../../journal/secrets';
import type { Store } from '../../journal/store';
import { NO_USAGE } from '../../llm/usage';
import type { Class } from '../../schema/schema';
import { misuse, RunCancelledError } from '../errors';
import type { Environment } from '../execution';
import type { Feed } from './feed';
import { Feeds } from './feeds';
import { closingEvents } from './outcome';
import { type Rollback, RollbackJob } from './rollback';
import type { RunOptions } from './run-options';
import type { SecretsResolver } from './secrets-resolver';
import { cancelled } from './transitions';
import { callingRun, Worker } from './worker';

/** On a durable store, how long runs get to finish before they are set down at their next safe point. */
const GRACE_MS = 5000;
const MEMORY_CLOSE_MS = 30_000;

/** An app's door to its runs: it submits them, changes them and shuts down without harming them. */
export class Runner {
  readonly feeds: Feeds;
  state: 'open' | 'closing' | 'closed' = 'open';
  /** Set while another framework is starting the app. */
  host?: { ready(): Promise<void>; whenAssembled(check: () => unknown): unknown };
  private readonly worker: Worker;
  private started?: Promise<void>;

  /** A runner that does not `execute` only reads, submits and answers. */
  constructor(
    readonly store: Store,
    readonly environment: Environment,
    private readonly resolver: () => SecretsResolver | undefined,
    private readonly execute: boolean,
  ) {
    this.feeds = new Feeds(store, environment);
    this.worker = new Worker(store, environment, this.feeds, resolver);
  }

  /** Picks up the unfinished runs in the store, and all later ones. */
  start(): Promise<void> {
    return (this.started ??= this.execute ? this.store.dispatcher.start(this.worker.advance) : Promise.resolve());
  }

  /** Resolves once the run is in the store. `watched` keeps its events. */
  async submit(
    agent: string,
    input: unknown,
    options: RunOptions,
    watched: boolean,
    journal?: readonly Entry[],
  ): Promise<Feed> {
    const { sessionId, user, secrets, signal, goal } = options;
    this.assertOpen();
    // Node builds a UUID from twenty pieces, and the store would keep them all. This joins them.
    const id = randomUUID().toLowerCase();
    if (signal?.aborted) throw new RunCancelledError(id, signal.reason);
    const now = this.environment.clock.now();
    const encoded = this.environment.codec.encode(input, 'input');
    const state = {
      input: secrets ? new SecretMask(secrets).hideJson(encoded) : encoded,
      options: goal === undefined ? undefined : { goal },
      secretNames: secrets && Object.keys(secrets),
      watched: watched || undefined,
    };
    const run: RunRecord = {
      id,
      sessionId: sessionId ?? id,
      agent,
      user,
      status: 'queued',
      createdAt: now,
      updatedAt: now,
      state,
    };

    // `onModuleInit` may run an agent before the app has finished starting.
    if (!this.started) await this.start();
    const feed = this.feeds.open(id);
    feed.secrets = secrets;
    feed.caller = new AsyncResource('HeddleRun');
    if (watched) feed.record();
    await this.feeds.write(feed, () => this.store.submit(run, journal));
    if (signal) this.cancelOnAbort(feed, signal);
    return feed;
  }

  /** Changes a run so that it goes on, and follows it with its events kept. */
  async revive(runId: string, change: (run: RunRecord) => RunRecord, secrets: Secrets | undefined): Promise<Feed> {
    this.assertOpen();
    const feed = this.feeds.open(runId);
    const caller = new AsyncResource('HeddleRun');
    feed.record();
    await this.feeds.write(feed, () =>
      this.store.update(runId, (run) => {
        const changed = change(run);
        feed.secrets = secrets ?? feed.secrets;
        feed.caller = caller;
        return { ...changed, state: { ...changed.state, watched: true } };
      }),
    );
    return feed;
  }

  /** Counts as work under way, so that closing waits for an undo that has started. */
  async rollBack(run: RunRecord, to: string | undefined, secrets: Secrets | undefined): Promise<Rollback> {
    this.assertOpen();
    this.worker.busy++;
    try {
      return await new RollbackJob(this, run.id, await this.secretsOf(run, secrets)).run(to);
    } finally {
      this.worker.busy--;
    }
  }

  /** Those that the resolver has for a run, and over them those that the caller gave. */
  async secretsOf({ id, agent, user }: RunRecord, given: Secrets | undefined): Promise<Secrets> {
    return { ...(await this.resolver()?.resolve({ runId: id, agent, user })), ...given };
  }

  async cancel(runId: string, reason?: unknown): Promise<void> {
    const feed = this.feeds.open(runId);
    feed.execution?.halt({ status: 'cancelled', error: new RunCancelledError(runId, reason) });
    let unattended = false;
    const cancel = (run: RunRecord): RunRecord => {
      unattended = run.status === 'queued' || run.status === 'waiting';
      return cancelled(run, this.environment.clock.now());
    };
    const run = await this.feeds.write(feed, () => this.store.update(runId, cancel));
    if (unattended) this.announceCancelled(run);
  }

  /** Called for each agent that is injected, since from then on a run's code may wait for another run. */
  trackCallers(): void {
    this.worker.tracksCallers = true;
  }

  /** Throws if the caller is a run of this session, for which a new run in it would wait forever. */
  assertOutside(sessionId: string | undefined): void {
    const caller = this.feeds.find(callingRun.getStore() ?? '')?.execution;
    if (!caller || caller.halted || caller.run.sessionId !== sessionId) return;
    throw misuse(
      `${caller.run.agent} waits for another run in its own session, which cannot start until this one ends. ` +
        "Use ctx.runAgent(Agent, input, { history: 'shared' }), leave out sessionId, or queue the run with start().",
    );
  }

  /** Throws if the app has no such agent. Before its host has assembled it, that goes in the startup report. */
  expectAgent(agent: Class | string): void {
    if (this.host) this.host.whenAssembled(() => this.environment.agent(agent));
    else this.environment.agent(agent);
  }

  assertOpen(): void {
    if (this.state === 'closed') throw closedError();
  }

  /** Lets running work finish or reach a point from which another process can go on. `timeoutMs` ends the wait. */
  async close(timeoutMs = this.store.durable ? Infinity : MEMORY_CLOSE_MS): Promise<void> {
    this.state = 'closing';
    const began = performance.now();
    const waitForWorker = async (limitMs: number): Promise<void> => {
      await nextTurn();
      while (this.worker.busy > 0 && performance.now() - began < limitMs) await sleep(5);
    };
    const executions = () => this.feeds.all().flatMap((feed) => feed.execution ?? []);

    await waitForWorker(this.store.durable ? Math.min(GRACE_MS, timeoutMs / 2) : timeoutMs);
    this.state = 'closed';
    this.worker.draining = true;
    for (const execution of executions()) execution.draining = true;
    const stopped = this.started && this.execute ? this.started.then(() => this.store.dispatcher.stop()) : undefined;
    stopped?.catch(() => {});
    for (const feed of this.feeds.all()) if (!feed.execution) this.feeds.fail(feed, closedError(feed.runId));
    await waitForWorker(timeoutMs);

    const status = this.store.durable ? 'lost' : 'cancelled';
    for (const execution of executions()) execution.halt({ status, error: closedError(execution.run.id) });
    try {
      await stopped;
    } finally {
      for (const feed of this.feeds.all()) this.feeds.fail(feed, closedError(feed.runId));
    }
  }

  /** No worker has the run, so none will tell the listeners. */
  private announceCancelled(run: RunRecord): void {
    try {
      const { listeners } = this.environment.agent(run.agent);
      const events = closingEvents(run, { status: 'cancelled' }, run.state.usage ?? NO_USAGE, run.updatedAt);
      for (const event of events) listeners.notify(event);
    } catch {
      // A process may cancel the runs of an agent that it does not have.
    }
  }

  private cancelOnAbort(feed: Feed, signal: AbortSignal): void {
    const cancel = (): void =>
      void this.cancel(feed.runId, signal.reason).catch((error) => this.feeds.fail(feed, error));
    if (signal.aborted) return cancel();
    signal.addEventListener('abort', cancel, { once: true });
    void feed.rest.then(() => signal.removeEventListener('abort', cancel));
  }
}

export function closedError(runId?: string): HeddleError {
  const message = runId
    ? `The app closed before run ${runId} came to rest. On a durable store the run goes on in the next process: get it with app.findRun().`
    : 'The app has been closed, and takes no more work.';
  return new HeddleError('CLOSED', message, { fatal: true });
}
