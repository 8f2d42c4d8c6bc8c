import { useState } from 'preact/hooks';
import type { AppView, ToolView } from '../data/types';
import { Chips, Empty } from '../parts/basics';
import { Schema } from '../parts/schema';
import { linkTo } from '../route';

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
      {tools.length === 0 ? <Empty title="No tools" /> : <div class="cards">{tools.map(toolCard)}</div>}
    </>
  );
}

function toolCard(tool: ToolView) {
  return (
    <article class="card" aria-label={tool.name}>
      <h2>
        <code>{tool.name}</code>
        {tool.traits.map((trait) => (
          <span class={`tag ${trait.includes('approval') ? 'warn' : ''}`}>{trait}</span>
        ))}
      </h2>
      <p>{tool.description}</p>
      <Schema schema={tool.parameters} />
      <footer>
        <span class="muted">{tool.module ? `${tool.where} in ${tool.module}` : tool.where}</span>
        <Chips names={tool.agents} link={(id) => linkTo({ page: 'agents', id })} />
      </footer>
    </article>
  );
}
