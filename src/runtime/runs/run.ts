import { HeddleError } from '../../errors/heddle-error';
import type { RunRecord, RunStatus } from '../../journal/run-record';
import { SecretMask, type Secrets } from '../../journal/secrets';
import { RunNotFoundError } from '../../journal/store-errors';
import { valueFromJsonSchema } from '../../schema/json-schema';
import { describeIssues } from '../../schema/schema';
import { toJson } from '../../tools/render-result';
import type { RunEvent } from '../events';
import type { Pending } from '../pending';
import type { Feed } from './feed';
import { forkJournal } from './fork';
import { requireSecrets } from './missing-secrets';
import { type Outcome, pendingOf, readable, type ReadableOutcome } from './outcome';
import type { Rollback } from './rollback';
import type { RunOptions } from './run-options';
import type { Runner } from './runner';
import { readSteps, type Step } from './steps';
import { answered, openQuestion, retried } from './transitions';

/** A handle on one run, which may be executing in any process on the store. */
export class Run<Output = unknown> {
  readonly id: string;
  readonly sessionId: string;
  /** The id of the agent. */
  readonly agent: string;
  readonly user: string | undefined;
  readonly #runner: Runner;
  #feed?: Feed;
  #secrets?: Secrets;

  /** @internal */
  constructor(
    runner: Runner,
    run: Pick<RunRecord, 'id' | 'sessionId' | 'agent' | 'user'>,
    feed?: Feed,
    secrets?: Secrets,
  ) {
    this.id = run.id;
    this.sessionId = run.sessionId;
    this.agent = run.agent;
    this.user = run.user;
    this.#runner = runner;
    this.#feed = feed;
    this.#secrets = secrets;
  }

  async status(): Promise<RunStatus> {
    const { status } = this.#final() ?? (await this.#read());
    const execution = this.#runner.feeds.find(this.id)?.execution;
    return status === 'running' && execution && !execution.root ? 'starting' : status;
  }

  async isRunning(): Promise<boolean> {
    return ['starting', 'running'].includes(await this.status());
  }

  /** Whether the run has ended with an output. */
  async isFinished(): Promise<boolean> {
    return (await this.status()) === 'finished';
  }

  /** The approvals and questions that are open now. */
  async pending(): Promise<Pending[]> {
    return pendingOf(await this.#read());
  }

  /** Waits until the run finishes, fails, is cancelled or needs a person. */
  async outcome(): Promise<ReadableOutcome<Output>> {
    if (this.#feed && !this.#feed.result) return readable(await this.#feed.outcome());
    const known = this.#final();
    if (known) return readable(known);
    // Anyone may have answered or retried since, so the store has the last word.
    const outcome = await this.#follow().outcome();
    const earlier = await this.#feed?.outcome().catch(() => undefined);
    const sameError =
      outcome.status === 'failed' && earlier?.status === 'failed' && earlier.error.message === outcome.error.message;
    return readable(sameError ? earlier : outcome);
  }

  /**
   * The run's events until it next comes to rest, from this handle's `start`, `answer` or `retry` on, or else from those
   * that this process still holds. `after` skips up to that `seq`.
   */
  events(options: { readonly after?: number } = {}): AsyncIterableIterator<RunEvent> {
    const feed = this.#runner.feeds.find(this.id) ?? this.#feed ?? this.#follow();
    const fresh = !feed.log;
    const reader = feed.record().read(options.after);
    if (fresh && !feed.execution && this.#runner.store.publish) void this.#markWatched(feed);
    const events: AsyncIterableIterator<RunEvent> = {
      next: async () => {
        const item = await reader.next();
        if (item.done && feed.result) await feed.outcome();
        return item;
      },
      return: reader.return,
      [Symbol.asyncIterator]: () => events,
    };
    return events;
  }

  /** Answers a pending item: `{ approved, reason? }` for an approval. Of several answers to one item, the first counts. */
  async answer(pendingId: string, answer: unknown, options: { readonly secrets?: Secrets } = {}): Promise<void> {
    const { clock } = this.#runner.environment;
    const secrets = (this.#secrets = options.secrets ?? this.#secrets);
    const { kind, schema } = openQuestion(await this.#read(), pendingId, clock.now());
    const parsed = await valueFromJsonSchema(schema).parse(JSON.parse(JSON.stringify(answer, toJson) ?? 'null'));
    if (parsed.issues) {
      const fix = kind === 'approval' ? '\nAnswer { approved: true }, or { approved: false, reason }.' : '';
      throw new HeddleError(
        'INVALID_VALUE',
        `The answer to ${pendingId} is invalid, and run ${this.id} is still waiting:\n${describeIssues(parsed.issues)}${fix}`,
      );
    }
    const json = new SecretMask(secrets ?? {}).hideJson(JSON.stringify(parsed.value));
    this.#feed = await this.#runner.revive(this.id, (run) => answered(run, pendingId, json, clock.now()), secrets);
  }

  /** Continues a failed run from the step that failed, even if that step is not idempotent. */
  async retry(options: { readonly secrets?: Secrets } = {}): Promise<void> {
    const { clock } = this.#runner.environment;
    this.#secrets = options.secrets ?? this.#secrets;
    this.#feed = await this.#runner.revive(this.id, (run) => retried(run, clock.now()), this.#secrets);
  }

  /** Stops the run for good, wherever it is. A run that is over stays as it is. */
  async cancel(): Promise<void> {
    if (this.#final()) return;
    this.#runner.assertOpen();
    await this.#runner.cancel(this.id);
  }

  /** What the run has done so far: each step before those inside it, and those in the order they started. */
  async steps(): Promise<Step[]> {
    const { feeds, store, environment } = this.#runner;
    const execution = feeds.find(this.id)?.execution;
    // The start of a model request would otherwise be written only with its reply.
    if (execution && !execution.halted) await Promise.race([execution.journal.flush(), execution.ending]);
    const run = await this.#read();
    return readSteps(run, await store.read(this.id), environment.codec);
  }

  /** Starts a new run, in a session of its own, that takes over what had ended before step `from` and goes on live. */
  async fork(options: { readonly from: string } & Pick<RunOptions, 'secrets' | 'signal'>): Promise<Run<Output>> {
    const { store, environment } = this.#runner;
    const { from, signal, secrets = this.#secrets } = options;
    const run = await this.#read();
    const journal = await forkJournal(store, run, from, environment.clock.now());
    requireSecrets(run, journal, await this.#runner.secretsOf(run, secrets));
    const given = { user: run.user, goal: run.state.options?.goal, secrets, signal };
    const feed = await this.#runner.submit(run.agent, environment.codec.decode(run.state.input), given, true, journal);
    return new Run(this.#runner, { ...run, id: feed.runId, sessionId: feed.runId }, feed, secrets);
  }

  /** Calls the `undo` of each tool call, newest first and each at most once: all of them, or those from step `to` on. */
  async rollback(options: { readonly to?: string; readonly secrets?: Secrets } = {}): Promise<Rollback> {
    return this.#runner.rollBack(await this.#read(), options.to, options.secrets ?? this.#secrets);
  }

  /** An outcome that nothing can change. */
  #final(): Outcome | undefined {
    const result = this.#feed?.result;
    return result?.status === 'finished' || result?.status === 'cancelled' ? result : undefined;
  }

  #follow(): Feed {
    this.#runner.assertOpen();
    return this.#runner.feeds.follow(this.id);
  }

  async #read(): Promise<RunRecord> {
    if (this.#runner.store.durable) this.#runner.assertOpen();
    const run = await this.#runner.store.get(this.id);
    if (!run) throw new RunNotFoundError(this.id);
    return run;
  }

  /** Asks whichever process executes the run to publish its events. */
  async #markWatched(feed: Feed): Promise<void> {
    const { feeds, store } = this.#runner;
    const mark = (run: RunRecord): RunRecord =>
      run.status === 'queued' || run.status === 'running' ? { ...run, state: { ...run.state, watched: true } } : run;
    await feeds
      .write(feed, () => store.update(this.id, mark))
      .catch((error) => feed.execution ?? feeds.fail(feed, error));
  }
}
