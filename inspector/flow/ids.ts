import type { GraphInfo } from '../data/types';

// Ids are made of positions, so no name can collide with another or mean something to the layout library.

export const ROOT_GRAPH = 'g';

export const startId = (graphId: string): string => `${graphId}/start`;

export function nodeId(graphId: string, graph: GraphInfo, name: string): string {
  return `${graphId}/${name === 'FINISH' ? 'finish' : graph.nodes.findIndex((node) => node.name === name)}`;
}

export const subgraphId = (node: string, index: number): string => `${node}:${index}`;

export const edgeId = (from: string, to: string): string => `${from}>${to}`;
