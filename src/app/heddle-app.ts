import { clearTimeout, setTimeout } from 'node:timers';
import type { Token } from '../decorators/module';
import type { RunRecord } from '../journal/run-record';
import type { RunFilter } from '../journal/store';
import { RunNotFoundError } from '../journal/store-errors';
import type { Message } from '../llm/message';
import type { InputOf, OutputOf } from '../runtime/agent-of';
import { AgentRef } from '../runtime/runs/agent-ref';
import { Run } from '../runtime/runs/run';
import type { Runner } from '../runtime/runs/runner';
import { readConversation, readTranscript } from '../runtime/runs/session-messages';
import type { Class } from '../schema/schema';
import { graphBehind } from '../strategies/graph/run-graph';
import type { Assembly } from './assembly';
import { nameOf } from './container/tokens';
import { forgetSigterm } from './drain-on-sigterm';
import { notAssembled } from './not-assembled';
import type { ToolAgents } from './tool-agents';

/** How long closing waits for asynchronous listeners. */
const LISTENERS_MS = 30_000;

/** A run in a list. `app.findRun(id)` gives its handle. */
export type RunSummary = Pick<RunRecord, 'id' | 'sessionId' | 'agent' | 'user' | 'status' | 'createdAt' | 'updatedAt'>;

/** A started application. Providers can inject it. */
export class HeddleApp {
  /** @internal */
  declare assembly: Assembly;
  /** @internal */
  declare toolAgents: ToolAgents;
  /** @internal */
  declare readonly runner: Runner;
  #closing?: Promise<void>;

  /** @internal */
  constructor(runner: Runner) {
    this.runner = runner;
  }

  /** The way to run an agent, by its class or its id. */
  agent<Agent extends object>(agent: Class<Agent> | string): AgentRef<InputOf<Agent>, OutputOf<Agent>> {
    this.runner.expectAgent(agent);
    return new AgentRef(this.runner, agent, false);
  }

  /** A graph agent's nodes, edges and subgraphs as a Mermaid flowchart. */
  mermaid(agent: Class | string): string {
    return graphBehind(this.runner.environment.agent(agent)).mermaid();
  }

  /** A provider of any module. */
  get<T>(token: Token<T>): T {
    if (!this.assembly) throw notAssembled(nameOf(token));
    return this.assembly.container.get(token);
  }

  /** A handle on a stored run. Throws `RunNotFoundError`. */
  async findRun<Output = unknown>(id: string): Promise<Run<Output>> {
    const run = await this.#store().get(id);
    if (!run) throw new RunNotFoundError(id);
    return new Run(this.runner, run);
  }

  /** Newest first. */
  async listRuns(filter: RunFilter = {}): Promise<RunSummary[]> {
    const runs = await this.#store().list(filter);
    return runs.map(({ id, sessionId, agent, user, status, createdAt, updatedAt }) => ({
      id,
      sessionId,
      agent,
      user,
      status,
      createdAt,
      updatedAt,
    }));
  }

  /** What the session's next run starts from: the messages of its finished runs, as compression has left them. */
  async conversation(sessionId: string): Promise<Message[]> {
    return readConversation(this.#store(), sessionId);
  }

  /** Every message of the session's finished runs, those that were compressed away included. */
  async transcript(sessionId: string): Promise<Message[]> {
    return readTranscript(this.#store(), sessionId);
  }

  /** Removes a session with its conversation and its runs, and stops those that are under way. */
  async deleteSession(sessionId: string): Promise<void> {
    await this.#store().deleteSession(sessionId);
    const { feeds } = this.runner;
    await Promise.all(
      feeds
        .all()
        .filter((feed) => (feed.execution?.run.sessionId ?? sessionId) === sessionId)
        .map((feed) => feeds.refresh(feed)),
    );
    const features = new Set([...this.assembly.agents.values()].flatMap((agent) => agent.features ?? []));
    for (const feature of features) await feature.sessionDeleted?.(sessionId);
  }

  /** Drains the running work, closes the store and runs the `onModuleDestroy` hooks. `timeoutMs` cuts the draining short. */
  close(options: { readonly timeoutMs?: number } = {}): Promise<void> {
    return (this.#closing ??= this.#close(options.timeoutMs));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #close(timeoutMs: number | undefined): Promise<void> {
    // Under Nest, before init(), nothing has been constructed or opened.
    if (!this.assembly) return this.runner.close(timeoutMs);
    const deadline = performance.now() + (timeoutMs ?? Infinity);
    try {
      await this.runner.close(timeoutMs);
      const heard = Promise.all(
        [...this.assembly.agents.values(), ...this.toolAgents.all()].map((agent) => agent.listeners.finished()),
      );
      await within(heard, Math.min(deadline - performance.now(), LISTENERS_MS));
    } finally {
      forgetSigterm(this);
      await this.assembly.container.destroy().finally(() => this.runner.store.close());
    }
  }

  #store(): Runner['store'] {
    if (this.runner.store.durable) {
      if (!this.assembly) throw notAssembled('The store');
      this.runner.assertOpen();
    }
    return this.runner.store;
  }
}

function within(work: Promise<unknown>, ms: number): Promise<unknown> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.max(ms, 0));
    void work.then(resolve).then(() => clearTimeout(timer));
  });
}
