import type { AgentDefinition, AgentStrategy } from '../../runtime/agent-definition';
import { DivergenceError, misuse } from '../../runtime/errors';
import { never } from '../../runtime/run-step';
import type { Scope } from '../../runtime/scope';
import { describeGraph, END, type Graph, type GraphInfo } from './graph';
import { toMermaid } from './mermaid';
import { runNode } from './run-node';

export interface GraphStrategy extends AgentStrategy {
  readonly kind: 'graph';
  readonly graph: Graph;
  /** The graph as plain data. */
  describe(): GraphInfo;
  mermaid(): string;
}

export function graphStrategy(graph: Graph, usesModel: boolean): GraphStrategy {
  return {
    kind: 'graph',
    name: 'graph',
    counts: 'node',
    usesModel,
    graph,
    describe: () => describeGraph(graph),
    mermaid: () => toMermaid(describeGraph(graph)),
    run: (input, scope) => runGraph(graph, input, scope),
  };
}

export function isGraphStrategy(strategy: AgentStrategy): strategy is GraphStrategy {
  return strategy.kind === 'graph';
}

/** Throws if the agent is of another kind. */
export function graphBehind({ id, strategy }: AgentDefinition): GraphStrategy {
  if (isGraphStrategy(strategy)) return strategy;
  throw misuse(`${id} is a ${strategy.kind} agent, and has no graph. Only a class with @Node members has one.`);
}

/** Follows edges from the start node to `FINISH`. */
export async function runGraph(graph: Graph, input: unknown, scope: Scope): Promise<unknown> {
  let to = graph.start;
  let value = input;
  while (to !== END) {
    const node = graph.nodes.get(to);
    if (!node) return diverge(graph, to, scope);
    ({ to, value } = await runNode(graph, node, value, scope));
  }
  return value;
}

function diverge(graph: Graph, missing: string, { execution }: Scope): Promise<never> {
  const what = `the journal leads to the node "${missing}", which ${graph.name} no longer has`;
  execution.halt({ status: 'failed', error: new DivergenceError(execution.run.id, what) });
  return never();
}
