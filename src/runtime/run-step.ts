import { setImmediate } from 'node:timers';
import { toError } from '../errors/to-error';
import type { Entry } from '../journal/entry';
import type { Past } from '../journal/past';
import { Replay } from '../journal/replay';
import { DivergenceError, MaxIterationsError, misuse } from './errors';
import type { Frame } from './frame';
import { Scope, UNCOUNTED } from './scope';

/** How a step's value is written to the journal and read back, where the codec does not serve. */
export interface StepFormat<T> {
  /** Records the value. Returns false if the commit can wait for the next one. */
  write(value: T, step: Scope): boolean;
  read(entry: Entry, step: Scope): T;
}

export interface StepSpec<T> {
  /** With `name`, what the journal must hold at this point for the code to fit it. */
  readonly kind: string;
  readonly name: string;
  /** JSON text that tells concurrent steps of one name apart. */
  readonly hint?: string;
  /** Steps of this name cannot be told apart, so they end a turn of the event loop apart, as they will on replay. */
  readonly ordered?: boolean;
  /** What the step runs on, if not its parent's frame. */
  readonly frame?: Frame;
  /** It may be stopped while its parent goes on, so it needs a signal of its own. */
  readonly stoppable?: boolean;
  /** Its effect must not be repeated, so what it returns is recorded even if it was told to stop too late. */
  readonly irrevocable?: boolean;
  readonly format?: StepFormat<T>;
  /** Called once the value is committed, and never on replay: the place for a "completed" event. */
  readonly committed?: (value: T, step: Scope) => void;
}

const UNITS = { model: 'model requests', node: 'nodes', action: 'steps' };
const MAX_DEPTH = 200;
const SLICE_MS = 8;
let stepsInSlice = 0;
let sliceStart = 0;

const nextTurn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

/**
 * Runs `body` as a journalled step, or gives what the journal says it gave. A body that was under way starts again, so
 * it must be Heddle's own code, and reach user code only through `callUser`.
 */
export async function runStep<T>(parent: Scope, spec: StepSpec<T>, body: (step: Scope) => T | Promise<T>): Promise<T> {
  const { execution } = parent;
  if (parent.stopped) throw parent.stopped;
  if (execution.halted) return never();
  const name = `${spec.kind}:${spec.name}`;
  const past = parent.replay?.claim(name, spec.hint ?? '');
  // Nothing runs live until the code has shown that it fits the journal up to here.
  const wait =
    past?.end || !parent.replaying
      ? undefined
      : past
        ? parent.replay!.beforeRestart(past)
        : parent.replay!.afterJournal(name);
  if (wait) {
    await wait;
    if (parent.stopped) throw parent.stopped;
  }
  if (!past?.end) countIteration(parent, spec.kind);

  const step = open(parent, spec, past);
  if (past?.end) return replayEnded(step, past, spec);
  if (execution.draining && !step.unrestartable) return execution.park(step, true);
  if (past) resume(step, past);
  else step.record('start', name, spec.hint ?? '');

  if (spec.irrevocable) execution.stragglers.add(step);
  let value!: T;
  let failure: Error | undefined;
  try {
    value = await body(step);
  } catch (error) {
    failure = toError(error);
  }
  const missing = failure || step.stopped ? undefined : step.replay?.missing;
  if (missing) return diverge(step, missing, 'its end');

  if (parent.replaying) await parent.replay!.afterResults();
  if (parent.concurrent || spec.ordered || sliceIsOver()) await nextTurn();
  if (spec.irrevocable) execution.stragglers.end(step, failure ? undefined : { value });
  if (step.dropped) throw step.stopped;
  if (execution.halted) return never();

  let commit = true;
  try {
    if (!failure && spec.format) commit = spec.format.write(value, step);
    else if (!failure)
      step.record('done', '', execution.codec.encode(value, `the result of ${spec.name || spec.kind}`));
  } catch (error) {
    failure = toError(error);
  }
  if (failure) step.record('fail', '', execution.codec.encode(failure, 'error'));
  if (step.hasChildren) step.stop(failure ?? ended());
  else step.stopped ??= ended();
  step.release();

  const writing = commit || parent.userCode || parent.concurrent ? execution.journal.flush() : undefined;
  if (writing) await writing;
  if (execution.halted && !step.dropped) return never();
  execution.close(step);
  if (failure) throw failure;
  spec.committed?.(value, step);
  return value;
}

/** A fresh promise each time, so that whatever waits on it can be collected. */
export function never(): Promise<never> {
  return new Promise(() => {});
}

/** Makes a step's body meet what the journal holds of it. */
export function resume(step: Scope, past: Past): void {
  step.past = past;
  step.nextChild = past.children.reduce(
    (next, { key }) => Math.max(next, Number(key.slice(key.lastIndexOf('.') + 1)) + 1),
    0,
  );
  if (past.children.length + past.changes.length === 0) return;
  const stalled = (expected: Past, wanted?: string): void =>
    void diverge(step, expected, wanted ? describe(wanted) : 'another step');
  step.replay = new Replay(past, stalled, () => step.userCode);
}

function open(
  parent: Scope,
  spec: Pick<StepSpec<unknown>, 'kind' | 'frame' | 'stoppable'>,
  past: Past | undefined,
): Scope {
  if (parent.key.length > MAX_DEPTH && parent.key.split('.').length > MAX_DEPTH) {
    throw misuse(
      `${parent.frame.agent.id} nests steps more than ${MAX_DEPTH} deep. Look for an agent or subgraph that calls itself.`,
    );
  }
  const key = past?.key ?? (parent.key ? `${parent.key}.${parent.nextChild++}` : String(parent.nextChild++));
  const step = new Scope(parent.execution, parent, key, spec.frame ?? parent.frame);
  if (spec.stoppable || parent.userCode) step.stoppable = step;
  if (UNCOUNTED.has(spec.kind)) step.uncounted = spec.kind !== 'agent';
  parent.addChild(step);
  return step;
}

async function replayEnded<T>(step: Scope, past: Past, spec: StepSpec<T>): Promise<T> {
  const { execution, parent } = step;
  await parent!.replay!.turn(past);
  if (step.dropped) throw step.stopped;
  step.uncounted = parent!.uncounted;
  step.skip([past]);
  execution.close(step);
  const { entry } = past.end!;
  if (entry.type === 'fail') throw execution.codec.decode(entry.data);
  return spec.format ? spec.format.read(entry, step) : (execution.codec.decode(entry.data) as T);
}

function countIteration({ frame: { agent, iterations }, uncounted }: Scope, kind: string): void {
  if (kind !== agent.strategy.counts || uncounted) return;
  if (iterations.count >= agent.maxIterations)
    throw new MaxIterationsError(agent.id, agent.maxIterations, UNITS[agent.strategy.counts]);
  iterations.count++;
}

/** Steps that never wait for I/O would otherwise keep timers, aborts and other runs from their turn. */
function sliceIsOver(): boolean {
  if (++stepsInSlice % 16 !== 0) return false;
  const now = performance.now();
  if (now - sliceStart < SLICE_MS) return false;
  sliceStart = now;
  return true;
}

function diverge(step: Scope, expected: Past, found: string): Promise<never> {
  const what = `in ${step.frame.agent.id} the journal has ${describe(expected.name)} (step ${expected.key}) where the code came to ${found}`;
  step.execution.halt({ status: 'failed', error: new DivergenceError(step.execution.run.id, what) });
  return never();
}

function describe(name: string): string {
  const [kind, ...rest] = name.split(':');
  const label = rest.join(':');
  return kind === 'model' ? 'a model request' : `the ${kind}${label && ` "${label}"`}`;
}

let endedError: Error | undefined;

/** One shared error, because making one for each step would cost more than the step. */
function ended(): Error {
  return (endedError ??= misuse(
    'This ctx belongs to a step that has ended. Await all work that uses ctx before returning.',
  ));
}
