import { setImmediate } from 'node:timers';
import { toError } from '../errors/to-error';
import type { Clock } from '../journal/clock';
import type { Entry, EntryType } from '../journal/entry';
import { JournalWriter } from '../journal/journal-writer';
import type { RunRecord } from '../journal/run-record';
import { SecretMask, type Secrets } from '../journal/secrets';
import type { Claim } from '../journal/store';
import type { Model } from '../llm/model';
import { addUsage, NO_USAGE, type Usage } from '../llm/usage';
import type { Codec } from '../schema/codec';
import type { Class } from '../schema/schema';
import type { AgentDefinition, RuntimeTool } from './agent-definition';
import { type EventFields, type EventType, nextSeq, type RunEvent } from './events';
import { hideInEvent } from './hide-secrets';
import type { Charge, Pause } from './meter';
import type { Pending } from './pending';
import { never } from './run-step';
import type { Scope } from './scope';
import { Stragglers } from './stragglers';

/** Text longer than this is worth a pointer in the journal. */
export const QUOTE_LENGTH = 200;

/** What all the runs of an app share. */
export interface Environment {
  readonly clock: Clock;
  readonly codec: Codec;
  /** Throws if the app has no such agent. */
  agent(idOrClass: string | Class): AgentDefinition;
  /** Resolves a model that a request names, and in a test puts the mock in its place. */
  model(model: Model | string): Model;
  /** Every tool that some agent or subgraph offers. */
  tools?(): Iterable<RuntimeTool>;
}

/** Why this process stopped working on a run. */
export type Ending =
  | { readonly status: 'finished'; readonly output: unknown }
  | { readonly status: 'failed'; readonly error: Error }
  | { readonly status: 'cancelled'; readonly error: Error }
  /** With nothing pending, the app is closing and the run goes back in the queue. */
  | { readonly status: 'suspended'; readonly pending: readonly Pending[]; readonly drained: boolean }
  /** The journal can no longer be written. */
  | { readonly status: 'lost'; readonly error: Error };

/** One stretch of work on a run in this process: from a claim until the run ends, waits or is lost. */
export class Execution {
  readonly run: RunRecord;
  readonly clock: Clock;
  readonly codec: Codec;
  readonly journal: JournalWriter;
  readonly ending: Promise<Ending>;
  /** The answers that have gone into the journal. */
  readonly answered: string[] = [];
  /** The last few long replies and tool results. A later entry can point into one in place of repeating its text. */
  readonly quotable: Entry[] = [];
  readonly stragglers = new Stragglers();
  root?: Scope;
  halted = false;
  /** The app is closing: stop wherever the run can be picked up again. */
  draining = false;
  /** Where events go when someone reads the run's stream. */
  reader?: (event: RunEvent) => void;
  secrets: Secrets = {};
  mask?: SecretMask;
  usage: Usage = NO_USAGE;
  readonly charges: Charge[] = [];
  pauses: readonly Pause[] = [];
  /** The run goes on from its journal, which is told so with the first new entry. */
  resumed = false;
  private parkedAny = false;
  private checking = false;
  private end!: (ending: Ending) => void;

  /** `claimedAt` is from before the claim, so a question that had expired by then can get no later answer. */
  constructor(
    readonly environment: Environment,
    claim: Claim,
    readonly claimedAt: number,
  ) {
    this.run = claim.run;
    this.clock = environment.clock;
    this.codec = environment.codec;
    this.ending = new Promise((resolve) => (this.end = resolve));
    this.journal = new JournalWriter(claim, (error) => {
      this.halt({ status: 'lost', error: toError(error) });
      return never();
    });
  }

  get watched(): boolean {
    return this.reader !== undefined;
  }

  useSecrets(secrets: Secrets): void {
    this.secrets = secrets;
    this.mask = new SecretMask(secrets);
  }

  /** Returns the entry as the run knows it, secrets and all. */
  record(type: EntryType, key: string, name: string, data: string, depth: number): Entry {
    const entry = { type, key, name, data, depth, at: this.clock.now() };
    this.noteResume();
    if (!this.halted)
      this.journal.add(this.mask ? { ...entry, name: this.mask.hide(name), data: this.mask.hideJson(data) } : entry);
    if (data.length > QUOTE_LENGTH && (type === 'reply' || type === 'result') && this.quotable.push(entry) > 32)
      this.quotable.shift();
    return entry;
  }

  /** Comes before anything else is added to the journal. */
  noteResume(): void {
    if (!this.resumed || this.halted) return;
    this.resumed = false;
    this.journal.add({ type: 'resume', key: '', name: '', data: '', depth: -1, at: this.claimedAt });
  }

  addUsage(key: string, model: string, usage: Partial<Usage> | undefined): void {
    if (!usage) return;
    this.usage = addUsage(this.usage, usage);
    this.charges.push({ key, model, usage });
  }

  emit<Type extends EventType>({ frame: { agent }, key }: Scope, type: Type, fields: EventFields[Type]): void {
    if (this.halted) return;
    const event = {
      type,
      runId: this.run.id,
      agent: agent.id,
      step: key,
      seq: nextSeq(),
      at: this.clock.now(),
      ...fields,
    };
    let shown = (this.mask ? hideInEvent(event as RunEvent, this.mask) : event) as RunEvent;
    if (agent.features) for (const feature of agent.features) shown = feature.redactEvent?.(shown) ?? shown;
    this.reader?.(shown);
    agent.listeners.notify(shown);
  }

  /** Takes an ended step out of the tree. */
  close(step: Scope): void {
    step.parent?.removeChild(step);
    if (this.parkedAny) this.suspendIfIdle();
  }

  /** Stops a step for good. Throwing would run the user's `catch` and `finally`, so it waits forever instead. */
  park(step: Scope, reason: Pending | true): Promise<never> {
    step.parked = reason;
    this.parkedAny = true;
    this.suspendIfIdle();
    return never();
  }

  /** The first ending counts. Work under way is aborted unless the run is only suspended. */
  halt(ending: Ending): void {
    if (this.halted) return;
    this.halted = true;
    this.end(ending);
    if (!this.root || ending.status === 'finished') return;
    if (ending.status === 'suspended') forEachStep(this.root, (step) => step.release());
    else this.root.stop(ending.error);
  }

  private suspendIfIdle(): void {
    if (this.checking) return;
    this.checking = true;
    setImmediate(() => {
      this.checking = false;
      if (this.halted || !this.root!.idle) return;
      const parked: (Pending | true)[] = [];
      forEachStep(this.root!, (step) => step.parked && parked.push(step.parked));
      const pending = parked.filter((item) => item !== true);
      this.halt({ status: 'suspended', pending, drained: this.draining && pending.length < parked.length });
    });
  }
}

function forEachStep(step: Scope, visit: (step: Scope) => unknown): void {
  visit(step);
  for (const child of step.children) forEachStep(child, visit);
}
