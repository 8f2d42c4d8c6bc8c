import type { GraphInfo, NodeInfo, StepView } from '../data/types';
import { edgeId, nodeId, ROOT_GRAPH, startId, subgraphId } from './ids';

/** The way that a run has taken through a graph. */
export interface Trail {
  /** The steps that visited each node, oldest first. */
  readonly visits: ReadonlyMap<string, readonly StepView[]>;
  /** The edges that were taken, and the starts and finishes that were passed. */
  readonly passed: ReadonlySet<string>;
}

/** What the steps inside a step are part of: a graph, or one node of it. */
type Place =
  | { readonly id: string; readonly graph: GraphInfo }
  | { readonly id: string; readonly node: NodeInfo; readonly branch?: number };

/** `owner` is the step of the agent whose graph this is. */
export function trailOf(graph: GraphInfo, owner: StepView, steps: readonly StepView[]): Trail {
  const visits = new Map<string, StepView[]>();
  const passed = new Set<string>();
  const places = new Map<string | undefined, Place | undefined>([[owner.id, { id: ROOT_GRAPH, graph }]]);

  const visit = (step: StepView, graphId: string, within: GraphInfo): Place | undefined => {
    const node = within.nodes.find(({ name }) => name === step.name);
    if (step.kind !== 'node' || !node) return undefined;
    const id = nodeId(graphId, within, node.name);
    if (!visits.has(id)) visits.set(id, []);
    visits.get(id)?.push(step);
    if (node.name === within.start) passed.add(startId(graphId)).add(edgeId(startId(graphId), id));
    const to = step.to === undefined ? undefined : nodeId(graphId, within, step.to);
    if (to) passed.add(to).add(edgeId(id, to));
    return { id, node };
  };

  for (const step of steps) {
    const place = places.get(step.parentId);
    if (place) places.set(step.id, 'graph' in place ? visit(step, place.id, place.graph) : descend(step, place));
  }
  return { visits, passed };
}

function descend({ kind, name }: StepView, place: Extract<Place, { node: NodeInfo }>): Place | undefined {
  if (kind === 'agent') return undefined;
  if (kind === 'branch') return { ...place, branch: Number(name) };
  if (kind !== 'subgraph') return place;
  const { subgraphs } = place.node;
  // Two branches may run the same class, and then the end of a subgraph's path tells them apart.
  const named = subgraphs.filter((graph) => graph.name === name);
  const graph = named.find(({ path }) => path.at(-1) === String(place.branch)) ?? named[0];
  return graph && { id: subgraphId(place.id, subgraphs.indexOf(graph)), graph };
}
