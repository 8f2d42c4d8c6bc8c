import type { AgentView, StepView } from '../data/types';
import { Problem } from '../parts/basics';

interface Props {
  readonly agent: AgentView;
  /** Those directly inside the agent's own. */
  readonly steps: readonly StepView[];
  readonly reasons: ReadonlyMap<string, string>;
  readonly selected?: string;
  onSelect(stepId: string): void;
}

/** A plan and the actions that ran under it. */
interface Round {
  readonly step: StepView;
  readonly done: StepView[];
}

export function PlanPane({ agent, steps, reasons, selected, onSelect }: Props) {
  const rounds: Round[] = [];
  for (const step of steps) {
    if (step.kind === 'plan') rounds.push({ step, done: [] });
    if (step.kind === 'action') rounds.at(-1)?.done.push(step);
  }
  const costs = new Map(agent.actions?.map(({ name, cost }) => [name, cost]));
  const replans = Math.max(0, rounds.length - 1);

  const action = (name: string, step: StepView | undefined, dropped: boolean) => (
    <li class={`is-${step?.status ?? (dropped ? 'dropped' : 'planned')}`}>
      <button disabled={!step} aria-current={step && step.id === selected} onClick={() => step && onSelect(step.id)}>
        <i class="dot" />
        <b>{name}</b>
        {costs.has(name) && <small>cost {costs.get(name)}</small>}
      </button>
      {step?.changes?.map((change) => (
        <code>{change}</code>
      ))}
      {step?.changes?.length === 0 && <code class="muted">changed nothing</code>}
      {step?.status === 'failed' && <Problem text={step.summary} />}
    </li>
  );
  return (
    <section class="pane" aria-label="Plans">
      <h3>
        Plan <small>{replans > 0 && `${replans} ${replans === 1 ? 'replan' : 'replans'}`}</small>
      </h3>
      <div class="pane-body">
        {rounds.map(({ step, step: { plan }, done }, index) => (
          <article key={step.id} class="plan">
            <h2>
              {index === 0 ? 'Plan' : `Replan ${index}`}
              {plan?.goal && <span class="tag">goal: {plan.goal}</span>}
              {plan?.unproven && <span class="tag warn">may not be the best</span>}
              {plan?.cost !== undefined && <small class="end">cost {plan.cost}</small>}
            </h2>
            {reasons.has(step.id) && <p class="reason">{reasons.get(step.id)}</p>}
            {step.status === 'failed' && <Problem text={step.summary} />}
            <ol>{plan?.actions.map((name, at) => action(name, done[at], index < replans))}</ol>
          </article>
        ))}
      </div>
    </section>
  );
}
