import type { Class } from '../../schema/schema';
import { misuse } from '../errors';
import type { RunEvent } from '../events';
import { conform } from '../run-agent';
import type { Feed } from './feed';
import { outputOf } from './outcome';
import { Run } from './run';
import { checkRunOptions, type RunOptions } from './run-options';
import { closedError, type Runner } from './runner';

/** What `app.agent()` returns and `@InjectAgent` injects: the way to run an agent. */
export class AgentRef<Input = string, Output = string> {
  readonly #runner: Runner;
  readonly #agent: Class | string;
  readonly #injected: boolean;

  /** @internal */
  constructor(runner: Runner, agent: Class | string, injected: boolean) {
    this.#runner = runner;
    this.#agent = agent;
    this.#injected = injected;
    if (injected) runner.trackCallers();
  }

  get id(): string {
    return this.#runner.environment.agent(this.#agent).id;
  }

  /** Runs to the end and gives the output. Throws `RunWaitingError` if the run needs a person. */
  async run(input: Input, options: RunOptions = {}): Promise<Output> {
    this.#runner.assertOutside(options.sessionId);
    const feed = await this.#submit(input, options, false);
    return outputOf(feed.runId, await feed.outcome(), options.signal) as Output;
  }

  /** Resolves once the run is in the store, and leaves it running. */
  async start(input: Input, options: RunOptions = {}): Promise<Run<Output>> {
    const feed = await this.#submit(input, options, true);
    const { sessionId = feed.runId, user, secrets } = options;
    return new Run(this.#runner, { id: feed.runId, sessionId, agent: this.id, user }, feed, secrets);
  }

  /** Runs and gives the events as they happen. A failure is thrown after them, and leaving the loop cancels the run. */
  stream(input: Input, options: RunOptions = {}): AsyncIterableIterator<RunEvent> {
    let opening: Promise<Stream> | undefined;
    let opened: Stream | undefined;
    const open = async (): Promise<Stream> => {
      this.#runner.assertOutside(options.sessionId);
      const feed = await this.#submit(input, options, true);
      return (opened = { feed, reader: feed.record().read() });
    };
    const events: AsyncIterableIterator<RunEvent> = {
      next: async () => {
        const { feed, reader } = opened ?? (await (opening ??= open()));
        const item = await reader.next();
        if (item.done && feed.result) {
          const outcome = await feed.outcome();
          if (outcome.status !== 'waiting') outputOf(feed.runId, outcome, options.signal);
        }
        return item;
      },
      return: async () => {
        const stream = await opening?.catch(() => undefined);
        await stream?.reader.return();
        if (stream && !stream.feed.result) await this.#runner.cancel(stream.feed.runId);
        return { done: true, value: undefined };
      },
      [Symbol.asyncIterator]: () => events,
    };
    return events;
  }

  async #submit(input: unknown, options: RunOptions, watched: boolean): Promise<Feed> {
    checkRunOptions(options);
    if (this.#runner.host) await this.#runner.host.ready();
    // While the app drains, a run under way may still need the agents injected into its tools.
    if (this.#runner.state === 'closing' && !this.#injected) throw closedError();
    const agent = this.#runner.environment.agent(this.#agent);
    if (options.goal !== undefined && agent.strategy.name !== 'goap') {
      throw misuse(`${agent.id} has no goals, so it cannot be run with "goal". That option is for agents with @Goal.`);
    }
    const given = agent.input ? await conform(agent.input, input, `The input for ${agent.id}`) : input;
    return this.#runner.submit(agent.id, given, options, watched);
  }
}

interface Stream {
  readonly feed: Feed;
  readonly reader: ReturnType<NonNullable<Feed['log']>['read']>;
}
