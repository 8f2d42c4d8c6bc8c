import type { Entry } from '../journal/entry';
import { addUsage, NO_USAGE, type Usage } from '../llm/usage';
import type { Scope } from './scope';

/** What an agent has spent in a run, with its branches and sub-agents, over all the processes that worked on it. */
export interface Spent {
  /** By the id of the model that answered. */
  readonly usageByModel: ReadonlyMap<string, Usage>;
  /** Without the time for which the run was waiting, queued or had no process. */
  readonly workedMs: number;
}

/** The tokens of one reply. `key` is the step of its request. */
export interface Charge {
  readonly key: string;
  readonly model: string;
  readonly usage: Partial<Usage>;
}

export type Pause = readonly [from: number, to: number];

/** When no process was working on a run, up to its latest claim. */
export function pausesIn(entries: readonly Entry[], claimedAt: number): Pause[] {
  const pauses: Pause[] = [];
  entries.forEach(({ type, at }, index) => {
    const wakes = type === 'resume' || type === 'retry' || type === 'fork';
    if (wakes && index > 0) pauses.push([entries[index - 1].at, at]);
  });
  pauses.push([entries.at(-1)!.at, claimedAt]);
  return pauses.filter(([from, to]) => to > from);
}

/** Adds up what happens below one agent's step, when somebody asks. */
export class Meter {
  private usageByModel?: Map<string, Usage>;
  private readonly startedAt: number;
  private counted: number;

  constructor(private readonly step: Scope) {
    const { past, execution } = step;
    this.counted = past ? 0 : execution.charges.length;
    this.startedAt = past?.opened.entry.at ?? execution.clock.now();
    if (!past) return;
    const pauses = execution.pauses.filter(([from]) => from >= past.opened.entry.at);
    for (const [from, to] of pauses) this.startedAt += to - from;
  }

  read(): Spent {
    const { step } = this;
    const usageByModel = (this.usageByModel ??= new Map<string, Usage>());
    const { charges, clock } = step.execution;
    for (; this.counted < charges.length; this.counted++) {
      const { key, model, usage } = charges[this.counted];
      if (key.startsWith(`${step.key}.`)) usageByModel.set(model, addUsage(usageByModel.get(model) ?? NO_USAGE, usage));
    }
    return { usageByModel: new Map(usageByModel), workedMs: Math.max(0, clock.now() - this.startedAt) };
  }
}
