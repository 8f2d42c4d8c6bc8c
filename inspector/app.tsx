import type { AppView } from './data/types';
import { useFetched } from './data/use-fetched';
import { AgentPage } from './pages/agent-page';
import { ModulesPage } from './pages/modules-page';
import { RunPage } from './pages/run-page';
import { RunsPage } from './pages/runs-page';
import { ToolsPage } from './pages/tools-page';
import { Empty } from './parts/basics';
import { Sidebar } from './parts/sidebar';
import { type Route, useRoute } from './route';

export function App() {
  const route = useRoute();
  const { value: app, error } = useFetched<AppView>('inspect/app');
  if (error) return <Empty title="The inspector cannot reach the app">{error.message}</Empty>;
  if (!app) return null;
  const shown = route.page || app.agents.length === 0 ? route : { ...route, page: 'agents', id: app.agents[0].id };
  return (
    <div class="shell">
      <Sidebar app={app} route={shown} />
      <main>
        <Page key={`${shown.page}/${shown.id}`} app={app} route={shown} />
      </main>
    </div>
  );
}

function Page({ app, route: { page, id, session } }: { app: AppView; route: Route }) {
  if (page === 'runs') return id ? <RunPage app={app} id={id} /> : <RunsPage app={app} />;
  if (page === 'tools') return <ToolsPage app={app} />;
  if (page === 'modules') return <ModulesPage app={app} />;
  const agent = app.agents.find((each) => each.id === id);
  if (agent) return <AgentPage app={app} agent={agent} session={session} />;
  return <Empty title="There is no such agent">List it in the "agents" of a module.</Empty>;
}
