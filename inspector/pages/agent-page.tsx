import { useMemo, useState } from 'preact/hooks';
import { post } from '../data/api';
import type { AgentView, AppView, RunRow } from '../data/types';
import { useFetched } from '../data/use-fetched';
import { Empty, Problem } from '../parts/basics';
import { goTo } from '../route';
import { Composer } from '../run/composer';
import { RunPanel } from '../run/run-panel';
import { Turn } from '../run/turn';
import { AgentOverview } from './agent-overview';

/** The session that each agent was last left in. */
const lastSessions = new Map<string, string>();

interface Props {
  readonly app: AppView;
  readonly agent: AgentView;
  readonly session?: string;
}

export function AgentPage({ app, agent, session }: Props) {
  const sessionId = useMemo(() => session ?? lastSessions.get(agent.id) ?? crypto.randomUUID(), [session]);
  lastSessions.set(agent.id, sessionId);
  return <Session key={sessionId} app={app} agent={agent} session={sessionId} />;
}

function Session({ app, agent, session }: Required<Props>) {
  const [sent, setSent] = useState<string>();
  const [chosen, choose] = useState<string>();
  const [overview, showOverview] = useState(false);
  const path = `inspect/runs?${new URLSearchParams({ session })}`;
  const { value: runs, error } = useFetched<RunRow[]>(path, { version: sent });
  const shown = overview ? undefined : (chosen ?? runs?.[0]?.id);

  const inspect = (id: string): void => {
    choose(id);
    showOverview(false);
  };
  const send = async (input: unknown): Promise<void> => {
    const { id } = await post(`agents/${encodeURIComponent(agent.id)}/runs`, { input, sessionId: session });
    setSent(id);
    inspect(id);
    goTo({ page: 'agents', id: agent.id, session });
  };
  return (
    <>
      <header>
        <h1>{agent.id}</h1>
        <span class="tag">{agent.strategy}</span>
        <span class="muted">{[agent.model, agent.module].filter(Boolean).join(' · ')}</span>
        {runs && runs.length > 0 && (
          <div class="end buttons">
            <button aria-pressed={overview} onClick={() => showOverview(!overview)}>
              Definition
            </button>
            <button onClick={() => goTo({ page: 'agents', id: agent.id, session: crypto.randomUUID() })}>
              New chat
            </button>
          </div>
        )}
      </header>
      <div class="workbench">
        <section class="chat" aria-label="Chat">
          <Problem text={error?.message} />
          {runs?.length === 0 && <Empty title={`Talk to ${agent.id}`}>Each step appears beside the chat.</Empty>}
          <div class="turns">
            <div>
              {runs?.toReversed().map(({ id }) => (
                <Turn key={id} id={id} shown={id === shown} onInspect={() => inspect(id)} />
              ))}
            </div>
          </div>
          {runs?.some(({ user }) => user !== app.user) ? (
            <p class="hint">This session is another user's. Start a new chat to send a message.</p>
          ) : (
            <Composer agent={agent} onSend={send} />
          )}
        </section>
        {shown ? <RunPanel key={shown} app={app} id={shown} /> : <AgentOverview app={app} agent={agent} />}
      </div>
    </>
  );
}
