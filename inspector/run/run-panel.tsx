import { useMemo, useState } from 'preact/hooks';
import type { AppView, StepView } from '../data/types';
import { useRun } from '../data/use-run';
import { GraphPane } from '../flow/graph-pane';
import { PlanPane } from '../flow/plan-pane';
import { trailOf } from '../flow/trail';
import { duration, tokenDetail } from '../format';
import { StepDetail } from './step-detail';
import { Timeline } from './timeline';

/** A run's graph or plans, its timeline, and the step that is selected in any of them. */
export function RunPanel({ app, id }: { app: AppView; id: string }) {
  const { run, reasons } = useRun(id);
  const [selected, select] = useState<string>();
  const steps = run?.steps;
  const owner = steps && agentAround(steps, selected);
  const agent = app.agents.find((each) => each.id === (owner?.name ?? run?.agent));
  const trail = useMemo(() => owner && agent?.graph && trailOf(agent.graph, owner, steps), [steps, owner]);
  if (!run || !steps) return null;

  const step = steps.find((each) => each.id === selected);
  const [root] = steps;
  const facts = root && [
    `${steps.length.toLocaleString('en')} ${steps.length === 1 ? 'step' : 'steps'}`,
    root.endedAt !== undefined && duration(root.endedAt - root.startedAt),
    tokenDetail(root.usage),
  ];
  const selection = { selected, onSelect: select };
  return (
    <div class="panes">
      {agent?.graph && <GraphPane graph={agent.graph} trail={trail} {...selection} />}
      {agent?.kind === 'planner' && (
        <PlanPane
          agent={agent}
          steps={steps.filter(({ parentId }) => parentId === owner?.id)}
          reasons={reasons}
          {...selection}
        />
      )}
      <section class="pane wide" aria-label="Timeline">
        <h3>
          Timeline <small>{facts?.filter(Boolean).join(' · ')}</small>
        </h3>
        <Timeline steps={steps} {...selection} />
        {step ? (
          <StepDetail key={step.id} runId={id} step={step} />
        ) : (
          <p class="hint">Select a step to see it or fork from it.</p>
        )}
      </section>
    </div>
  );
}

/** The step of the agent that a step belongs to, which may be a sub-agent. */
function agentAround(steps: readonly StepView[], stepId = ''): StepView | undefined {
  return steps.findLast(({ kind, id }) => kind === 'agent' && `${stepId}.`.startsWith(`${id}.`)) ?? steps[0];
}
