import type { EntryType } from '../journal/entry';
import { changesWithin, kindOf, type Numbered, type Past } from '../journal/past';
import type { Replay } from '../journal/replay';
import { History } from '../llm/history';
import { applyInOrder, applyToHistory } from './changes';
import type { EventFields, EventType } from './events';
import type { Execution } from './execution';
import type { Frame } from './frame';
import type { Meter } from './meter';
import type { Pending } from './pending';
import { RunContext } from './run-context';

/** Steps below these kinds do not count towards the `maxIterations` of the agent above. */
export const UNCOUNTED: ReadonlySet<string> = new Set(['agent', 'model', 'compress', 'feature']);

/** One step while it is under way: a node in the tree of a run. `runStep` opens one, and `ctx` is its public face. */
export class Scope {
  nextChild = 0;
  /** Two children have been under way at once. */
  concurrent = false;
  /** What the journal holds of this step, when it is starting again. */
  past?: Past;
  replay?: Replay;
  /** Set once no new step may start here: why not. */
  stopped?: Error;
  /** Its parent has ended or stopped, so nothing of it is recorded any more. */
  dropped = false;
  /** It waits for a person, or with `true` just for the run to be suspended. */
  parked?: Pending | true;
  /** The nearest enclosing code that cannot start again, and so cannot pause. */
  unrestartable: string | undefined;
  /** User code runs directly in this step. */
  userCode = false;
  /** That code has read `ctx.signal`. */
  heedsSignal = false;
  /** Steps here do not count towards `maxIterations`. */
  uncounted: boolean;
  /** The tool call that this step is in. A tool's own model requests go on a side history. */
  tool: Scope | undefined;
  /** The nearest step that can be stopped alone, and so has its own signal. */
  stoppable: Scope;
  /** The step whose path is the `idempotencyKey`, where that is not this one. */
  keyedBy?: Scope;
  /** Set on an agent's step. */
  meter?: Meter;
  cancelTimer?: () => void;
  // The children under way are a linked list, since a set would be a step's largest part and is rebuilt as they end.
  private youngest: Scope | undefined = undefined;
  private older: Scope | undefined = undefined;
  private younger: Scope | undefined = undefined;
  private side?: History;
  private controller?: AbortController;
  private context?: RunContext;

  constructor(
    readonly execution: Execution,
    readonly parent: Scope | undefined,
    readonly key: string,
    public frame: Frame,
  ) {
    this.unrestartable = parent?.unrestartable;
    this.uncounted = parent?.uncounted ?? false;
    this.tool = parent?.frame.history === frame.history ? parent.tool : undefined;
    this.stoppable = parent?.stoppable ?? this;
  }

  get hasChildren(): boolean {
    return this.youngest !== undefined;
  }

  /** The steps under way in this one, oldest first. */
  get children(): Scope[] {
    const children: Scope[] = [];
    for (let child = this.youngest; child; child = child.older) children.push(child);
    return children.reverse();
  }

  get ctx(): RunContext {
    return (this.context ??= new RunContext(this));
  }

  get signal(): AbortSignal {
    const owner = this.stoppable;
    if (!owner.controller) {
      owner.controller = new AbortController();
      if (owner.stopped) owner.controller.abort(owner.stopped);
    }
    return owner.controller.signal;
  }

  /** It has neither taken its signal nor opened a step, so being stopped has no bearing on what it returns. */
  get oblivious(): boolean {
    return !this.heedsSignal && this.nextChild === 0;
  }

  /** Everything under way in it waits for a person, or for the run to be suspended. */
  get idle(): boolean {
    if (!this.hasChildren) return this.parked !== undefined;
    for (let child = this.youngest; child; child = child.older) if (!child.idle) return false;
    return true;
  }

  /** The history that model requests from here read and write. */
  get history(): History {
    const { tool, frame } = this;
    if (tool?.frame.history !== frame.history) return frame.history;
    return (tool.side ??= frame.history.fork(frame.history.depth + 1, { withOpenTurn: false }));
  }

  /** Whether the code is going over ground that it covered before the run resumed. */
  get replaying(): boolean {
    return this.replay !== undefined && !this.replay.caughtUp;
  }

  /** A history for a child's frame: a copy of this one, or an empty one. */
  forkHistory(content: 'copy' | 'empty'): History {
    const depth = this.frame.history.depth + 2;
    return content === 'copy' ? this.history.fork(depth, { withOpenTurn: true }) : new History(depth);
  }

  addChild(step: Scope): void {
    this.concurrent ||= this.hasChildren;
    if (this.youngest) this.youngest.younger = step;
    step.older = this.youngest;
    this.youngest = step;
  }

  removeChild(step: Scope): void {
    if (step.dropped) return;
    const { older, younger } = step;
    if (older) older.younger = younger;
    if (younger) younger.older = older;
    else this.youngest = older;
    step.older = step.younger = undefined;
  }

  wants(type: EventType): boolean {
    return this.execution.watched || this.frame.agent.listeners.hears(type);
  }

  emit<Type extends EventType>(type: Type, fields: EventFields[Type]): void {
    if (this.wants(type)) this.execution.emit(this, type, fields);
  }

  /** Records a change and makes it. A body that is starting again gets the change that it made the first time. */
  change(type: 'append' | 'replace' | 'set', name: string, data: string): void {
    if (this.stopped) throw this.stopped;
    const depth = type === 'set' ? this.frame.storage.depth : this.frame.history.depth;
    const recorded = this.replay?.claimChange(type, name);
    this.apply(recorded ?? { entry: this.record(type, name, data, depth), seq: Infinity });
  }

  record(type: EntryType, name: string, data: string, depth = -1): Numbered['entry'] {
    return this.execution.record(type, this.key, name, data, depth);
  }

  /** Applies what these steps did, in place of running them. */
  skip(steps: readonly Past[], own?: readonly Numbered[]): void {
    for (const change of changesWithin(steps, own)) this.apply(change);
    if (!this.uncounted) this.frame.iterations.count += countSteps(steps, this.frame.agent.strategy.counts);
  }

  /** Lets nothing new start in this step, and aborts and forgets what is under way below it. */
  stop(reason: Error): void {
    this.stopped ??= reason;
    this.release();
    const { children } = this;
    this.youngest = undefined;
    for (const child of children) child.dropped = true;
    for (const child of children) child.stop(reason);
    this.controller?.abort(reason);
  }

  /** The body will not go over its old ground. With `keepEffects`, the changes that it made there are applied. */
  dropReplay({ keepEffects = false } = {}): void {
    const { replay } = this;
    if (!replay) return;
    if (keepEffects) this.skip([...replay.unclaimed], [...replay.unclaimedChanges]);
    replay.abandon();
    this.replay = undefined;
  }

  /** Clears the timers that would outlive this step. */
  release(): void {
    this.cancelTimer?.();
    this.replay?.abandon();
  }

  private apply(change: Numbered): void {
    const { entry, seq } = change;
    const { history, storage } = this.frame;
    if (entry.type === 'set') {
      if (entry.depth === storage.depth) storage.set(entry.name, entry.data, seq);
    } else if (entry.depth === history.depth) {
      applyInOrder(history, change);
      if (this.tool?.side && entry.type === 'append') applyToHistory(this.tool.side, entry);
    } else if (this.tool && entry.depth === history.depth + 1) {
      applyInOrder(this.history, change);
    }
  }
}

function countSteps(steps: readonly Past[], kind: string): number {
  let count = 0;
  for (const step of steps) {
    if (kindOf(step) === kind) count++;
    if (!UNCOUNTED.has(kindOf(step))) count += countSteps(step.children, kind);
  }
  return count;
}
