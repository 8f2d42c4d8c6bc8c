import type { AppView } from '../data/types';
import { useRun } from '../data/use-run';
import { timeOf } from '../format';
import { Empty } from '../parts/basics';
import { linkTo } from '../route';
import { RunPanel } from '../run/run-panel';
import { Turn } from '../run/turn';

export function RunPage({ app, id }: { app: AppView; id: string }) {
  const { run, error } = useRun(id);
  if (!run) return error ? <Empty title="This run cannot be shown">{error.message}</Empty> : null;
  return (
    <>
      <header>
        <h1>{run.agent}</h1>
        <code class="muted">{run.id}</code>
        <span class="muted">{[timeOf(run.createdAt), run.user].filter(Boolean).join(' · ')}</span>
        <a class="end" href={linkTo({ page: 'agents', id: run.agent, session: run.sessionId })}>
          Open its chat
        </a>
      </header>
      <div class="workbench">
        <section class="chat" aria-label="Input and outcome">
          <div class="turns">
            <Turn id={id} />
          </div>
        </section>
        <RunPanel app={app} id={id} />
      </div>
    </>
  );
}
