import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { HeddleError } from '../../errors/heddle-error';
import { toError } from '../../errors/to-error';
import { isOver, type RunRecord, type RunState } from '../../journal/run-record';
import { SecretMask, type Secrets } from '../../journal/secrets';
import { conform } from '../run-agent';
import { guardSecrets } from './missing-secrets';
import { positionOf } from './fork';
import { planRollback, type RolledBackCall, type Undoable } from './rollback-plan';
import type { Runner } from './runner';

/** What a rollback did. */
export interface Rollback {
  /** Newest first. */
  readonly calls: readonly RolledBackCall[];
  /** No undo failed and no outcome is unknown. Calls to tools that have no undo do not count against it. */
  readonly complete: boolean;
}

type Verdict = NonNullable<RunState['undos']>[number];

/** A rollback renews its lease while it lives, so that a second one waits for it and the order holds. */
const LEASE_MS = 5000;
const POLL_MS = 25;
const MAX_REASON_LENGTH = 500;
const BEGUN: Verdict = {
  status: 'unknown',
  reason: 'Its undo was under way when the process stopped, and is not started twice.',
};

/** Undoes a run's tool calls, newest first. Each undo is claimed in the run's record before it starts. */
export class RollbackJob {
  private readonly holder = randomUUID();
  private readonly mask: SecretMask;
  private stopRenewing?: () => void;

  constructor(
    private readonly runner: Runner,
    private readonly runId: string,
    private readonly secrets: Secrets,
  ) {
    this.mask = new SecretMask(secrets);
  }

  async run(to: string | undefined): Promise<Rollback> {
    const { store, environment } = this.runner;
    const run = await this.takeLease();
    this.renewLater();
    try {
      const entries = (await store.read(run.id)).map((entry) => ({ ...entry, data: this.mask.revealJson(entry.data) }));
      const calls: RolledBackCall[] = [];
      for (const item of planRollback(run, entries, to === undefined ? 0 : positionOf(run, entries, to), environment)) {
        const { step, toolName, toolArgs } = item;
        const { status, reason } =
          'status' in item ? item : (run.state.undos?.[item.position] ?? (await this.undo(run, item)));
        calls.push({ step, toolName, toolArgs, status, ...(reason && { reason }) });
      }
      return { calls, complete: calls.every(({ status }) => status === 'undone' || status === 'noUndo') };
    } finally {
      this.stopRenewing?.();
      this.stopRenewing = undefined;
      // A lease that cannot be given back runs out.
      await this.whileHolding(() => ({ rollingBack: undefined })).catch(() => {});
    }
  }

  private async undo(run: RunRecord, call: Undoable): Promise<Verdict> {
    let start: () => unknown;
    try {
      start = await this.prepare(run, call);
    } catch (error) {
      // Nothing is claimed, so a rollback with the cause fixed can still undo it.
      return { status: 'failed', reason: `Its undo was not started: ${toError(error).message}` };
    }
    const note = (verdict: Verdict) => (state: RunState) => ({ undos: { ...state.undos, [call.position]: verdict } });
    if (this.runner.state === 'closed') throw this.cutShort('the app is closing');
    await this.whileHolding(note(BEGUN));
    let verdict: Verdict = { status: 'undone' };
    try {
      await start();
    } catch (error) {
      verdict = { status: 'failed', reason: this.mask.hide(toError(error).message).slice(0, MAX_REASON_LENGTH) };
    }
    await this.change(note(verdict));
    return verdict;
  }

  private async prepare(run: RunRecord, { step, tool, toolName, toolArgs, result }: Undoable): Promise<() => unknown> {
    if (!tool?.undo) throw new Error(`this app has no tool ${toolName} with an undo where the run had one.`);
    const revealed = this.mask.revealJson(result);
    if (!toolArgs || SecretMask.hides(JSON.stringify(toolArgs) + revealed)) {
      throw new Error('its arguments or result cannot be read. If they held a secret, pass { secrets } to rollback().');
    }
    const args = await conform(tool.schema, toolArgs, `The call to ${toolName}`);
    const value = this.runner.environment.codec.decode(revealed);
    const context = {
      runId: run.id,
      user: run.user,
      secrets: guardSecrets(run, this.secrets),
      idempotencyKey: `${run.id}:${step}:undo`,
    };
    return () => tool.undo!(args, value, context);
  }

  private async takeLease(): Promise<RunRecord> {
    const { store, environment } = this.runner;
    const free = ({ state }: RunRecord): boolean => (state.rollingBack?.until ?? -Infinity) <= environment.clock.now();
    for (;;) {
      const run = await store.update(this.runId, (current) => {
        if (!isOver(current.status)) {
          throw new HeddleError(
            'NOT_OVER',
            `Run ${current.id} is ${current.status}. Wait for it or cancel it before rolling it back.`,
          );
        }
        return free(current) ? { ...current, state: { ...current.state, ...this.lease() } } : current;
      });
      if (run.state.rollingBack?.holder === this.holder) return run;
      for (let seen: RunRecord | undefined = run; seen && !free(seen); seen = await store.get(this.runId)) {
        await sleep(POLL_MS);
        if (this.runner.state === 'closed') throw this.cutShort('the app is closing');
      }
    }
  }

  private renewLater(): void {
    const renew = (): void => {
      this.renewLater();
      // If it fails, so does the next claim, and that is reported.
      this.whileHolding(() => this.lease()).catch(() => {});
    };
    this.stopRenewing = this.runner.environment.clock.after(LEASE_MS / 4, renew, { background: true });
  }

  private lease(): Partial<RunState> {
    return { rollingBack: { holder: this.holder, until: this.runner.environment.clock.now() + LEASE_MS } };
  }

  private whileHolding(change: (state: RunState) => Partial<RunState>): Promise<RunRecord> {
    return this.change((state) => {
      if (state.rollingBack?.holder !== this.holder) throw this.cutShort('another rollback or a retry took over');
      return change(state);
    });
  }

  private change(change: (state: RunState) => Partial<RunState>): Promise<RunRecord> {
    return this.runner.store.update(this.runId, (run) => ({ ...run, state: { ...run.state, ...change(run.state) } }));
  }

  private cutShort(why: string): HeddleError {
    return new HeddleError(
      'ROLLBACK_STOPPED',
      `The rollback of run ${this.runId} stopped, because ${why}. Call rollback() again for the rest.`,
    );
  }
}
