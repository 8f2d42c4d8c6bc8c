import type { ToolView } from '../data/types';
import { linkTo } from '../route';
import { Chips } from './basics';
import { Schema } from './schema';

export function ToolCards({ tools }: { tools: readonly ToolView[] }) {
  return <div class="cards">{tools.map(toolCard)}</div>;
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
