import type { RunEvent } from '../../runtime/events';
import type { Outcome } from '../../runtime/runs/outcome';
import type { Run } from '../../runtime/runs/run';
import { toJson } from '../../tools/render-result';
import { type ClientView, shownOutcome } from './client-view';
import { toHttpError } from './http-error';
import type { HttpLimits } from './options';
import { Tape } from './tape';

const TAPE_OVERHEAD = 1024;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Records the runs that clients follow, and keeps their tapes for a while after they come to rest. */
export class Tapes {
  private readonly tapes = new Map<string, Tape>();
  /** Oldest first. */
  private readonly resting = new Map<string, { readonly timer: NodeJS.Timeout; readonly size: number }>();
  private restingSize = 0;

  constructor(
    private readonly view: ClientView,
    private readonly limits: HttpLimits,
    private readonly report: (error: Error) => void,
  ) {}

  find(runId: string): Tape | undefined {
    return this.tapes.get(runId);
  }

  /** Adds the run's events to its tape until it next comes to rest. */
  record(run: Run): Tape {
    const tape = this.tapes.get(run.id) ?? new Tape(this.limits.replayBytes / 8);
    const events = run.events();
    this.tapes.set(run.id, tape);
    this.unrest(run.id);
    // An answer to a run that is under way may lead to the very events that are being recorded.
    const overlaps = tape.recording++ > 0;
    tape.delivered = false;
    tape.turn = tape.turn.then(async () => {
      await this.copy(events, tape, overlaps ? tape.lastId : 0);
      if (--tape.recording === 0) this.rest(run.id, tape);
      tape.wake();
    });
    return tape;
  }

  private async copy(events: AsyncIterable<RunEvent>, tape: Tape, after: number): Promise<void> {
    try {
      for await (const event of events) {
        const outcome = outcomeIn(event);
        if (outcome) tape.ending = shownOutcome(outcome, this.view);
        if (outcome?.status === 'failed') this.report(outcome.error);
        const json = event.seq > after ? this.view.event(event) : undefined;
        if (json) tape.push(event.seq, json);
      }
    } catch (error) {
      const { code, message } = toHttpError(error, this.report);
      tape.ending = { status: 'unknown', error: { code, message } };
    }
  }

  private rest(runId: string, tape: Tape): void {
    const timer = setTimeout(() => this.forget(runId), Math.min(this.limits.replayMs, LONGEST_TIMER_MS)).unref();
    const output = tape.ending?.status === 'finished' ? tape.ending.output : undefined;
    const size = tape.size + TAPE_OVERHEAD + sizeOf(output);
    this.resting.set(runId, { timer, size });
    this.restingSize += size;
    for (const oldest of this.resting.keys()) {
      if (this.restingSize <= this.limits.replayBytes || oldest === runId) break;
      this.forget(oldest);
    }
  }

  private unrest(runId: string): void {
    const { timer, size = 0 } = this.resting.get(runId) ?? {};
    clearTimeout(timer);
    this.restingSize -= size;
    this.resting.delete(runId);
  }

  private forget(runId: string): void {
    this.unrest(runId);
    this.tapes.get(runId)?.shrinkTo(0);
    this.tapes.delete(runId);
  }
}

function sizeOf(output: unknown): number {
  return typeof output === 'string' ? output.length : (JSON.stringify(output, toJson)?.length ?? 0);
}

function outcomeIn(event: RunEvent): Outcome | undefined {
  if (event.step !== '0') return undefined;
  if (event.type === 'agentCompleted') return { status: 'finished', output: event.output };
  if (event.type === 'agentExecutionFailed') return { status: 'failed', error: event.error };
  if (event.type === 'agentWaiting') return { status: 'waiting', pending: event.pending };
  return event.type === 'agentCancelled' ? { status: 'cancelled' } : undefined;
}
