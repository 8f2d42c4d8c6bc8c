import type { RunContext } from '../../runtime/run-context';
import type { Scope } from '../../runtime/scope';
import type { Class } from '../../schema/schema';

/** The target of an edge that ends its graph. What the edge carries is the graph's output. */
export const FINISH: unique symbol = Symbol.for('heddle.finish');

/** How `FINISH` is written in plain data: events, the journal and descriptions. No node may have this name. */
export const END = 'FINISH';

/** How often to try a node whose body throws. */
export interface RetryOptions {
  /** In all, the first included. */
  readonly attempts: number;
  /** The wait before the second attempt: 500 by default. */
  readonly delayMs?: number;
  /** What each further wait is multiplied by: 2 by default. */
  readonly factor?: number;
  /** The longest wait: 30,000 by default. */
  readonly maxDelayMs?: number;
  /** Which errors deserve another attempt: all by default. */
  readonly when?: (error: Error) => boolean;
}

/** An edge as plain data. */
export interface EdgeInfo {
  /** A node's name, or `'FINISH'`. */
  readonly to: string;
  /** Empty for an edge that is always taken, unless it was given one. */
  readonly label: string;
  /** Its position among its node's edges. */
  readonly index: number;
  /** For an error edge, the name of the class that it catches. */
  readonly catches?: string;
}

export interface Edge {
  readonly info: EdgeInfo;
  readonly catches?: Class<Error>;
  readonly when?: (value: unknown, ctx: RunContext, input: unknown) => unknown;
  readonly map?: (value: unknown, ctx: RunContext, input: unknown) => unknown;
}

/** What a node or a branch does, ready to run. `run` is given a step of its own, and may start again in it. */
export interface Body {
  /** `'method'`, or the name of a predefined node. */
  readonly kind: string;
  readonly subgraphs?: readonly Graph[];
  run(input: unknown, step: Scope): unknown;
}

export interface Node {
  readonly name: string;
  /** Such as `Support.classify`. */
  readonly where: string;
  readonly body: Body;
  readonly edges: readonly Edge[];
  readonly retry?: RetryOptions;
  readonly timeoutMs?: number;
}

/** An agent's or a subgraph's nodes, checked and ready to run. A subgraph has one for each place that it is used in. */
export interface Graph {
  /** The name of its class. */
  readonly name: string;
  /** The nodes that lead to it from the agent's own graph, for which it is empty. */
  readonly path: readonly string[];
  readonly start: string;
  readonly nodes: ReadonlyMap<string, Node>;
}

/** A graph as plain data. */
export interface GraphInfo extends Omit<Graph, 'nodes'> {
  readonly nodes: readonly NodeInfo[];
}

export interface NodeInfo {
  readonly name: string;
  readonly kind: string;
  readonly edges: readonly EdgeInfo[];
  /** One for a subgraph node, and one for each branch that is a subgraph. */
  readonly subgraphs: readonly GraphInfo[];
}

export function describeGraph({ name, path, start, nodes }: Graph): GraphInfo {
  const describe = ({ name, body, edges }: Node): NodeInfo => ({
    name,
    kind: body.kind,
    edges: edges.map((edge) => edge.info),
    subgraphs: (body.subgraphs ?? []).map(describeGraph),
  });
  return { name, path, start, nodes: [...nodes.values()].map(describe) };
}

/** Every name that one or more edges lead to from `from`, whatever their conditions. */
export function reachableFrom(from: string, next: (name: string) => Iterable<string>): Set<string> {
  const reached = new Set(next(from));
  for (const name of reached) for (const other of next(name)) reached.add(other);
  return reached;
}
