import type { InputOf, OutputOf } from '../../../runtime/agent-of';
import type { Class } from '../../../schema/schema';
import { GraphNode, type Settings } from '../graph-node';

/** Runs a `@Subgraph` class that is among the module's providers. `settings` override those of its decorator. */
export function subgraph<Host extends object>(
  type: Class<Host>,
  settings: Settings<InputOf<Host>> = {},
): GraphNode<InputOf<Host>, OutputOf<Host>> {
  return new GraphNode((site) => site.subgraph(type, settings));
}

/** Runs another agent, of any kind, as `ctx.runAgent` does. */
export function agent<Host extends object>(
  type: Class<Host>,
  options?: { readonly history?: 'shared' },
): GraphNode<InputOf<Host>, OutputOf<Host>> {
  return new GraphNode((site) => {
    site.needsAgent(type);
    return { kind: 'agent', run: (input, { ctx }) => ctx.runAgent(type, input as InputOf<Host>, options) };
  });
}
