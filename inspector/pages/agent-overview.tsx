import type { AgentView, AppView } from '../data/types';
import { GraphPane } from '../flow/graph-pane';
import { Field, Table, Value } from '../parts/basics';
import { Schema } from '../parts/schema';
import { ToolCards } from '../parts/tool-cards';

/** What an agent is, before it has done anything. */
export function AgentOverview({ app, agent }: { app: AppView; agent: AgentView }) {
  const { description, prompt, input, output, graph, actions, goals } = agent;
  const tools = app.tools.filter(({ agents }) => agents.includes(agent.id));
  const row = (...cells: string[]) => cells.map((cell) => <code>{cell}</code>);
  return (
    <div class="panes">
      {graph && <GraphPane graph={graph} />}
      <section class="pane" aria-label="Definition">
        <h3>Definition</h3>
        <div class="pane-body" tabIndex={0}>
          {description && <p>{description}</p>}
          <Field label="Prompt">
            {prompt ? (
              <Value value={prompt} />
            ) : (
              <p class="muted">{prompt === '' ? 'None' : 'Computed for each run'}</p>
            )}
          </Field>
          {tools.length > 0 && (
            <Field label="Tools">
              <ToolCards tools={tools} />
            </Field>
          )}
          {input && (
            <Field label="Input">
              <Schema schema={input} />
            </Field>
          )}
          {output && (
            <Field label="Output">
              <Schema schema={output} />
            </Field>
          )}
          {actions && (
            <Table
              heads={['Action', 'Precondition', 'Belief', 'Cost']}
              rows={actions.map(({ name, precondition, belief, cost }) => row(name, precondition, belief, cost))}
            />
          )}
          {goals && (
            <Table
              heads={['Goal', 'Condition', 'Value']}
              rows={goals.map(({ name, condition, value }) => row(name, condition, value))}
            />
          )}
        </div>
      </section>
    </div>
  );
}
