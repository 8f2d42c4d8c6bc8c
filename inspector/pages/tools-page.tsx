import { useState } from 'preact/hooks';
import type { AppView, ToolView } from '../data/types';
import { Empty } from '../parts/basics';
import { ToolCards } from '../parts/tool-cards';

export function ToolsPage({ app }: { app: AppView }) {
  const [query, setQuery] = useState('');
  const fits = ({ name, description, where }: ToolView): boolean =>
    `${name} ${description} ${where}`.toLowerCase().includes(query.toLowerCase());
  const tools = app.tools.filter(fits);
  return (
    <>
      <header>
        <h1>Tools</h1>
        <input
          class="end"
          type="search"
          aria-label="Filter tools"
          placeholder="Filter"
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      </header>
      {tools.length === 0 ? <Empty title="No tools" /> : <ToolCards tools={tools} />}
    </>
  );
}
