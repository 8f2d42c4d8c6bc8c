import { inspect } from 'node:util';
import type { HeddleApp } from '../app/heddle-app';
import type { HeddleOptions } from '../app/options';
import { HeddleError } from '../errors/heddle-error';
import { type Past, readPast } from '../journal/past';
import type { Store } from '../journal/store';
import type { ModelResponse } from '../llm/model';
import type { Feature } from '../runtime/feature';
import type { Pending } from '../runtime/pending';
import type { Outcome } from '../runtime/runs/outcome';
import type { Run } from '../runtime/runs/run';
import type { RunOptions } from '../runtime/runs/run-options';
import type { Class } from '../schema/schema';
import { CrashingStore } from './crash-store';

/** One run, and the world around it, which outlives the crash. */
export interface CrashCase {
  /** Builds an app with these options, once before the crash and once after. Make the model outside it. */
  create(options: Required<Pick<HeddleOptions, 'store' | 'features'>>): Promise<HeddleApp>;
  readonly agent: Class | string;
  readonly input: unknown;
  readonly options?: RunOptions;
  /** Answers the approvals and questions. */
  answer?(pending: Pending): unknown;
  /** What the run has done to the world so far: a count, or a list with an item for each effect. */
  effects?(): number | readonly unknown[];
}

export interface CrashReport {
  /** That of the run which did not crash. */
  readonly output: unknown;
  readonly crashes: number;
  /** How many of them fell inside code that is not idempotent. */
  readonly interrupted: number;
}

interface Trial {
  readonly outcome: Outcome;
  readonly effects: Map<string, number>;
  readonly moment?: string;
  readonly interrupted?: boolean;
}

/**
 * Crashes a run at each journal entry in turn and resumes it in a fresh app. It must end with the output and the
 * effects of a run that did not crash, or, if code that is not idempotent was cut short, repeat no effect.
 */
export async function crashTest(setUp: () => CrashCase | Promise<CrashCase>): Promise<CrashReport> {
  const expected = await attempt(await setUp(), Infinity);
  if (expected.outcome.status !== 'finished')
    throw failure('With no crash', `the run ${describe(expected.outcome)}`, expected);
  let interrupted = 0;
  for (let crashes = 0; ; crashes++) {
    const trial = await attempt(await setUp(), crashes);
    if (trial.moment === undefined) return { output: expected.outcome.output, crashes, interrupted };
    if (trial.interrupted) interrupted++;
    const fault = faultIn(trial, expected);
    if (fault) throw failure(`With a crash ${trial.moment}`, fault, trial);
  }
}

async function attempt(subject: CrashCase, moments: number): Promise<Trial> {
  const crashing = new CrashingStore(moments);
  const features = [rememberReplies()];
  const apps = [await subject.create({ store: crashing.store, features })];
  try {
    const run = await apps[0].agent(subject.agent).start(subject.input as string, subject.options);
    const first = await Promise.race([crashing.crashed, finish(run, subject)]);
    if (typeof first !== 'string') return { outcome: first, effects: effectsOf(subject) };

    const store = await crashing.remains();
    const interrupted = await wasInterrupted(store);
    apps.push(await subject.create({ store, features }));
    const outcome = await finish(await apps[1].findRun(run.id), subject);
    return { outcome, effects: effectsOf(subject), moment: first, interrupted };
  } finally {
    crashing.release();
    await Promise.all(apps.map((app) => app.close({ timeoutMs: 0 })));
  }
}

async function finish(run: Run, subject: CrashCase): Promise<Outcome> {
  for (;;) {
    const outcome = await run.outcome();
    if (outcome.status !== 'waiting' || !subject.answer) return outcome;
    const [pending] = outcome.pending;
    await run.answer(pending.id, await subject.answer(pending), { secrets: subject.options?.secrets });
  }
}

/** A request whose reply the crash lost gets the same one again, so that a script stays in step with the run. */
function rememberReplies(): Feature {
  const replies = new Map<string, ModelResponse>();
  return {
    async wrapModel(request, next, { idempotencyKey }) {
      const key = JSON.stringify([idempotencyKey, request.messages.map(({ role, parts }) => [role, parts])]);
      if (!replies.has(key)) replies.set(key, await next(request));
      return replies.get(key)!;
    },
  };
}

async function wasInterrupted(store: Store): Promise<boolean> {
  const cutShort = (step: Past): boolean => !step.end && (step.begun || step.children.some(cutShort));
  const journals = await Promise.all((await store.list({ status: 'running' })).map(({ id }) => store.read(id)));
  return journals.some((entries) => cutShort(readPast(entries)));
}

function effectsOf(subject: CrashCase): Map<string, number> {
  const effects = subject.effects?.() ?? [];
  if (typeof effects === 'number') return new Map([['the effect', effects]]);
  const counts = new Map<string, number>();
  for (const effect of effects.map(show)) counts.set(effect, (counts.get(effect) ?? 0) + 1);
  return counts;
}

function faultIn({ outcome, effects, interrupted }: Trial, expected: Trial): string | undefined {
  const miscount = (wrong: (count: number, wanted: number) => boolean): string | undefined => {
    for (const effect of new Set([...effects.keys(), ...expected.effects.keys()])) {
      const [count, wanted] = [effects.get(effect) ?? 0, expected.effects.get(effect) ?? 0];
      if (wrong(count, wanted)) return `${effect} happened ${count} times, not ${wanted}`;
    }
    return undefined;
  };
  const otherwise = `the run ${describe(outcome)}, where without the crash it ${describe(expected.outcome)}`;
  if (!interrupted)
    return (
      miscount((count, wanted) => count !== wanted) ??
      (show(outcome) === show(expected.outcome) ? undefined : otherwise)
    );
  // The agent may rightly take another way from here, with other effects.
  const orderly = outcome.status === 'finished' || (outcome.status === 'failed' && isInterruption(outcome.error));
  return miscount((count, wanted) => count > Math.max(wanted, 1)) ?? (orderly ? undefined : otherwise);
}

/** A script may have no reply for a tool whose outcome is unknown. */
function isInterruption(error: unknown): boolean {
  const { code, cause } = (error ?? {}) as Partial<HeddleError>;
  return code === 'INTERRUPTED' || code === 'MOCK_EXHAUSTED' || (cause !== undefined && isInterruption(cause));
}

function describe(outcome: Outcome): string {
  if (outcome.status === 'finished') return `gave ${show(outcome.output)}`;
  if (outcome.status === 'failed') return `failed with "${outcome.error.message}"`;
  return outcome.status === 'waiting' ? 'waited for a person, and the case has no "answer"' : 'was cancelled';
}

function show(value: unknown): string {
  return inspect(value, {
    depth: null,
    sorted: true,
    breakLength: Infinity,
    maxArrayLength: null,
    maxStringLength: null,
  });
}

function failure(when: string, what: string, { outcome }: Trial): HeddleError {
  return new HeddleError('CRASH_TEST', `${when}, ${what}.`, {
    cause: outcome.status === 'failed' ? outcome.error : undefined,
  });
}
