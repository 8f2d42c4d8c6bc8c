import { edgeMetadata } from '../../decorators/edge';
import { nodeMetadata } from '../../decorators/node';
import { NoBranchError, NoEdgeError, RejectedError } from '../../strategies/graph/errors';
import { GraphNode } from '../../strategies/graph/graph-node';
import { graphStrategy } from '../../strategies/graph/run-graph';
import type { AgentKind } from '../assembly';
import { buildGraph } from './node-site';

export const graphKind: AgentKind = {
  marks: '@Node',
  applies: ({ type, instance = {} }) =>
    nodeMetadata.of(type).size + edgeMetadata.of(type).size > 0 ||
    // Its author forgot @Node, and is better told that there is no start node than given the basic loop.
    Object.values(Object.getOwnPropertyDescriptors(instance)).some(({ value }) => value instanceof GraphNode),

  async build({ type, instance, module, options, model, tools }, assembly) {
    for (const error of [NoBranchError, NoEdgeError, RejectedError]) assembly.codec.know(error);
    const uses = { model: false };
    const place = { assembly, module, tools, model, uses, path: [], within: [type], idempotent: options.idempotent };
    const graph = await buildGraph(type, instance, place);
    return graphStrategy(graph, uses.model);
  },
};
