import { isReply } from '../../llm/reply';
import type { Pending } from '../../runtime/pending';
import type { Step } from '../../runtime/runs/steps';
import { isObject } from '../../schema/values';
import type { RunPlan } from '../../strategies/planner/progress';
import type { Changes } from '../../strategies/planner/state-changes';
import { brief, json } from '../terminal/text';
import { isRoute } from './step-contents';

/** A step in a list. Its input and value may be large, so it has only a line about them. */
export interface StepView extends Omit<Step, 'input' | 'value' | 'error'> {
  readonly summary: string;
  /** For a node: where its edge led. */
  readonly to?: string;
  readonly plan?: RunPlan;
  /** For an action: what it did to the state. */
  readonly changes?: readonly string[];
}

export function viewSteps(steps: readonly Step[]): StepView[] {
  return steps.map((step) => {
    const { input, value, error, ...rest } = step;
    const own = error || value === undefined ? {} : particulars(step);
    return { ...rest, summary: brief(error?.message ?? summaryOf(step)), ...own };
  });
}

function particulars(step: Step): Partial<StepView> {
  const { kind, value } = step;
  if (isRoute(step)) {
    const [to] = value as [string];
    return { to, summary: `→ ${to}` };
  }
  if (kind === 'plan' && isObject(value)) {
    const plan = value as unknown as RunPlan;
    return { plan, summary: brief(plan.actions.join(' → ')) };
  }
  const changes = changesOf(step)?.map((change) => brief(change));
  return changes ? { changes, summary: brief(changes.join(', ')) } : {};
}

/** What an action did to the state: a line for each field. */
export function changesOf({ kind, value }: Step): string[] | undefined {
  if (kind !== 'action' || !Array.isArray(value)) return undefined;
  return (value as Changes).map(
    ([field, how, to]) => `${field} ${how === 'add' ? '+=' : '='} ${to === undefined ? 'undefined' : json(to)}`,
  );
}

function summaryOf({ kind, input, value }: Step): unknown {
  if (isReply(value)) return value.text || `calls ${value.toolCalls.map(({ name }) => name).join(', ')}`;
  if (kind === 'tool') return [brief(input, 60), brief(value)].filter(Boolean).join(' → ');
  if (kind === 'question') return [(input as Pending | undefined)?.question, brief(value)].filter(Boolean).join(' → ');
  if (kind === 'approval') return isObject(value) ? (value.approved ? 'approved' : 'denied') : undefined;
  return kind === 'node' || kind === 'subgraph' ? undefined : value;
}
