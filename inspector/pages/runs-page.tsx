import { useState } from 'preact/hooks';
import type { AppView, RunRow } from '../data/types';
import { useFetched } from '../data/use-fetched';
import { duration, timeOf, tokenCount } from '../format';
import { Empty, Problem, Status, Table } from '../parts/basics';
import { linkTo } from '../route';

const STATUSES = ['queued', 'running', 'waiting', 'finished', 'failed', 'cancelled'];
const HEADS = ['Run', 'Agent', 'Status', 'Input', 'Started', 'Time', 'Tokens'];
const PAGE = 100;

export function RunsPage({ app }: { app: AppView }) {
  const [filter, setFilter] = useState({ agent: '', status: '', before: '' });
  const { value: runs, error } = useFetched<RunRow[]>(`inspect/runs?${new URLSearchParams(filter)}`, { everyMs: 1500 });
  const choice = (field: 'agent' | 'status', options: readonly string[]) => (
    <select
      aria-label={field}
      onChange={(event) => setFilter({ ...filter, before: '', [field]: event.currentTarget.value })}
    >
      <option value="">Any {field}</option>
      {options.map((option) => (
        <option>{option}</option>
      ))}
    </select>
  );
  const turnTo = (before: string) => () => setFilter({ ...filter, before });
  return (
    <>
      <header>
        <h1>Runs</h1>
        <div class="end buttons">
          {filter.before && <button onClick={turnTo('')}>Newest</button>}
          {runs?.length === PAGE && <button onClick={turnTo(runs[PAGE - 1].id)}>Older</button>}
          {choice(
            'agent',
            app.agents.map(({ id }) => id),
          )}
          {choice('status', STATUSES)}
        </div>
      </header>
      <Problem text={error?.message} />
      {runs?.length === 0 && <Empty title="No runs here">Choose an agent and send it a message.</Empty>}
      {runs && runs.length > 0 && (
        <div class="run-list">
          <Table heads={HEADS} rows={runs.map(cellsOf)} />
        </div>
      )}
    </>
  );
}

function cellsOf(run: RunRow) {
  return [
    <a href={linkTo({ page: 'runs', id: run.id })}>
      <code>{run.id.slice(0, 8)}</code>
    </a>,
    run.agent,
    <Status status={run.status} />,
    run.preview,
    timeOf(run.createdAt),
    run.status === 'finished' || run.status === 'failed' ? duration(run.updatedAt - run.createdAt) : '',
    tokenCount(run.usage),
  ];
}
