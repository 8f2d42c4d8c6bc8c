import { createHash } from 'node:crypto';
import type { Scope } from '../../../runtime/scope';
import { satisfies } from './evaluate';
import type { AgentAction } from './goap-definition';
import { NoPlanError } from './no-plan-error';
import type { Fields } from './problem';
import { structuralKey } from './structure';

const MAX_MISSES = 3;

/** What one run has learnt about the actions that let it down. Replaying the run rebuilds it. */
export class Setbacks {
  private readonly asides = new Map<string, { why: string; error?: Error }>();
  private readonly misses = new Map<string, number>();
  private readonly surprises = new Set<string>();

  get any(): boolean {
    return this.asides.size > 0;
  }

  isSetAside(action: string): boolean {
    return this.asides.has(action);
  }

  setAside(action: string, why: string, scope: Scope, error?: Error): string {
    this.asides.set(action, { why, error });
    if (!scope.replaying) scope.emit('actionSetAside', { action, why });
    return `"${action}" ${why}`;
  }

  /**
   * Takes note of an action whose belief failed, and says why it should be set aside, if it should. `missed` has
   * the believed fields that it got no nearer to.
   */
  judge(action: AgentAction, state: Fields, missed: readonly string[]): string | undefined {
    // While its precondition holds, the next plan would simply start it again. Such a retry needs the author's consent.
    const needsConsent = !action.code.idempotent && satisfies(state, action.precondition, action);
    const { name, maxMisses = needsConsent ? 1 : MAX_MISSES } = action;
    const outcome = createHash('sha256')
      .update(structuralKey([name, state]))
      .digest('base64');
    if (this.surprises.has(outcome)) return 'made no progress: it led to the same state twice';
    this.surprises.add(outcome);
    if (missed.length === 0) return undefined;
    const misses = (this.misses.get(name) ?? 0) + 1;
    this.misses.set(name, misses);
    if (misses < maxMisses) return undefined;
    const tries = misses === 1 ? 'one try' : `${misses} tries`;
    const fix = 'if it worked, it must return that too, or nothing; "maxMisses" allows more tries';
    return `made no progress in ${tries}: it did not change ${missed.join(', ')} as believed (${fix})`;
  }

  succeeded(action: string): void {
    this.misses.delete(action);
  }

  forget(): void {
    this.asides.clear();
    this.misses.clear();
    this.surprises.clear();
  }

  /** The planner's error, led by what happened in this run. */
  explain(agent: string, { message, limit, missing }: NoPlanError): NoPlanError {
    const setAside = [...this.asides].map(([action, { why }]) => ({ action, why }));
    const story = setAside.map(({ action, why }) => `"${action}" ${why}`).join('; ');
    const lead = this.any ? `${agent} has no way left: ${story}.\n` : `${agent} has no plan. `;
    const cause = [...this.asides.values()].findLast(({ error }) => error)?.error;
    return new NoPlanError(lead + message, { limit, missing, setAside, cause });
  }
}
