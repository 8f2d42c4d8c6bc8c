import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { HeddleError } from '../../errors/heddle-error';
import { toError } from '../../errors/to-error';
import type { Entry } from '../../journal/entry';
import { isDue, type RunRecord } from '../../journal/run-record';
import type { Claim, ClaimNext, Store } from '../../journal/store';
import { FencedError, RunNotFoundError, StoreError } from '../../journal/store-errors';
import type { RunEvent } from '../events';
import { type Ending, type Environment, Execution } from '../execution';
import { hideInEvent, hideInFailure } from '../hide-secrets';
import type { Feed } from './feed';
import type { Feeds } from './feeds';
import { loadRun } from './load-run';
import { guardSecrets, requireSecrets } from './missing-secrets';
import { closingEvents, type Outcome, outcomeOf } from './outcome';
import type { SecretsResolver } from './secrets-resolver';
import { keepLaterRuns } from './session-messages';
import { ended } from './transitions';

const MAX_CRASHES = 5;
const QUARANTINE_MS = 2000;

/** The id of the run whose code is executing, where a worker `tracksCallers`. */
export const callingRun = new AsyncLocalStorage<string>();

/** Executes the runs of the sessions that the dispatcher wakes. */
export class Worker {
  /** The calls to `advance` that are under way. */
  busy = 0;
  /** Set when the app is closing: claim nothing more. */
  draining = false;
  /** Set once an agent has been injected. Until then no promise pays for async context. */
  tracksCallers = false;
  /** The async context of a run with no caller in this process. */
  private readonly home = new AsyncResource('HeddleWorker');
  private quarantine: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly environment: Environment,
    private readonly feeds: Feeds,
    private readonly secrets: () => SecretsResolver | undefined,
  ) {}

  readonly advance = async (claimNext: ClaimNext): Promise<void> => {
    this.busy++;
    try {
      while (!this.draining) {
        const claimedAt = this.environment.clock.now();
        const claim = await claimNext();
        if (!claim) return;
        // A dispatcher calls in the context of whoever happened to wake it, which may be another user's request.
        const context = this.feeds.find(claim.run.id)?.caller ?? this.home;
        await context.runInAsyncScope(() => this.execute(claim, claimedAt));
      }
    } finally {
      this.busy--;
    }
  };

  private execute(claim: Claim, claimedAt: number): Promise<void> {
    const feed = this.feeds.open(claim.run.id);
    const execution = (feed.execution = new Execution(this.environment, claim, claimedAt));
    execution.draining = this.draining;
    feed.version++;
    this.feeds.connect(feed, execution, claim.run);
    // A cancellation may have come between the claim and the watch.
    if (feed.watching) void this.feeds.refresh(feed);
    const finished = (output: unknown): void => execution.halt({ status: 'finished', output });
    const failed = async (error: unknown): Promise<void> => {
      await execution.stragglers.ended();
      execution.halt({ status: 'failed', error: hideInFailure(toError(error), execution.mask) });
    };
    const start = () => this.load(claim, execution, feed).then((go) => void go().then(finished, failed), failed);
    void (this.tracksCallers ? callingRun.run(claim.run.id, start) : start());
    return execution.ending.then((ending) => this.conclude(claim, execution, feed, ending));
  }

  /** Stores how a stretch of work ended, and tells those who wait for it. */
  private async conclude(claim: Claim, execution: Execution, feed: Feed, ending: Ending): Promise<void> {
    let run: RunRecord | undefined;
    try {
      if (ending.status === 'lost') throw ending.error;
      await execution.journal.finish();
      run = await claim.update((current) => ended(current, ending, execution));
    } catch (thrown) {
      const error = toError(thrown);
      if (!(error instanceof FencedError)) {
        this.announce(execution, undefined);
        this.feeds.fail(feed, error);
        throw error;
      }
      run = await this.store.get(claim.run.id).catch(() => undefined);
      if (run?.status !== 'cancelled') run = undefined;
    }

    const outcome = run && liveOutcome(ending, run, execution);
    const closing = this.announce(execution, outcome);
    feed.execution = undefined;
    feed.version++;
    if (outcome && feed.writes === 0) this.feeds.settle(feed, outcome, closing);
    else if (!run) void this.feeds.refresh(feed);
  }

  /** Gives the function that sets the run going. */
  private async load(claim: Claim, execution: Execution, feed: Feed): Promise<() => Promise<unknown>> {
    const { run } = claim;
    const lose = (error: unknown): never => {
      // A store that cannot be read now may be readable later, and the run must not fail for that.
      if (error instanceof StoreError || error instanceof FencedError || error instanceof RunNotFoundError)
        execution.halt({ status: 'lost', error });
      throw error;
    };
    const journal = await this.store.read(run.id).catch(lose);
    if (claim.takenOver) await this.countCrash(claim, execution, journal).catch(lose);
    if (run.state.retry) await noteRetry(this.store, claim, execution, journal).catch(lose);

    const resolver = this.secrets();
    const resolved = resolver && (await resolver.resolve({ runId: run.id, agent: run.agent, user: run.user }));
    if (resolved || feed.secrets) execution.useSecrets({ ...resolved, ...feed.secrets });
    requireSecrets(run, journal, execution.secrets);
    execution.secrets = guardSecrets(run, execution.secrets);
    return loadRun(execution, { conversation: (id) => this.store.conversation(id).catch(lose) }, journal);
  }

  /** Fails a run that keeps taking its process down without getting any further. */
  private async countCrash(claim: Claim, execution: Execution, journal: readonly Entry[]): Promise<void> {
    const { crashes } = claim.run.state;
    const progress = journal.filter(({ type }) => ['done', 'fail', 'reply', 'result'].includes(type)).length;
    const count = crashes?.progress === progress ? crashes.count + 1 : 1;
    if (count > MAX_CRASHES) {
      throw new HeddleError(
        'CRASH_LOOP',
        `Run ${claim.run.id} was stopped: its process died ${count} times in a row at the same step. Fix the cause, then call run.retry().`,
      );
    }
    if (count > 1) {
      // Suspects start one at a time, so that the runs which merely shared a process with the culprit get on.
      // Each crash triples their time alone, for those whose next step is slow.
      const turn = this.quarantine;
      const alone = () => sleep(QUARANTINE_MS * 3 ** (count - 2), undefined, { ref: false });
      this.quarantine = turn.then(() => Promise.race([execution.ending, alone()]));
      await turn;
    }
    await claim.update((run) => ({ ...run, state: { ...run.state, crashes: { count, progress } } }));
  }

  /** Tells the listeners how this stretch ended, and returns the same events for the run's readers. */
  private announce(execution: Execution, outcome: Outcome | undefined): () => RunEvent[] {
    const { run, usage, clock, mask, root } = execution;
    let events: RunEvent[] | undefined;
    const closing = (): RunEvent[] =>
      (events ??= closingEvents(run, outcome, usage, clock.now()).map((event) =>
        mask ? hideInEvent(event, mask) : event,
      ));
    const listeners = root?.frame.agent.listeners;
    if (listeners?.any) for (const event of closing()) listeners.notify(event);
    return closing;
  }
}

async function noteRetry(store: Store, claim: Claim, execution: Execution, journal: Entry[]): Promise<void> {
  if (journal.at(-1)?.type !== 'retry') {
    await keepLaterRuns(store, execution, journal);
    journal.push(execution.record('retry', '', '', '', -1));
  }
  await execution.journal.flush(true);
  await claim.update((run) => ({ ...run, state: { ...run.state, retry: undefined } }));
}

/** The outcome with the very output or error that the code gave, where the store took this ending. */
function liveOutcome(ending: Ending, run: RunRecord, execution: Execution): Outcome | undefined {
  const taken = (ending.status === 'finished' || ending.status === 'failed') && ending.status === run.status;
  // A question that expired while other work went on is about to be settled, and can get no answer.
  if (run.status === 'waiting' && isDue(run, execution.clock.now())) return undefined;
  return taken ? ending : outcomeOf(run, execution.codec);
}
