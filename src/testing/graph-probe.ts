import type { HeddleApp } from '../app/heddle-app';
import { misuse } from '../runtime/errors';
import type { RunEvent } from '../runtime/events';
import type { Class } from '../schema/schema';
import { END, FINISH, type Graph, type Node, reachableFrom } from '../strategies/graph/graph';
import { routeError, routeOutput } from '../strategies/graph/route';
import { graphBehind } from '../strategies/graph/run-graph';
import { mockContext, type MockContextOptions } from './mock-context';

type Target = string | typeof FINISH;

/** What a node's edges are tried with: its input, and whatever they read from `ctx`. */
export type RouteOptions = MockContextOptions & { readonly input?: unknown };

/** Answers questions about a graph without running it. A name that is no node throws. */
export class GraphProbe {
  readonly #graph: Graph;

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  get start(): string {
    return this.#graph.start;
  }

  /** In the order they are declared. */
  get nodes(): string[] {
    return [...this.#graph.nodes.keys()];
  }

  /** Whether one or more edges lead from one node to the other, whatever their conditions. */
  reaches(from: string, to: Target): boolean {
    const targets = (name: string): string[] => this.#graph.nodes.get(name)?.edges.map(({ info }) => info.to) ?? [];
    return reachableFrom(this.#node(from).name, targets).has(to === FINISH ? END : this.#node(to).name);
  }

  /** Where this output of a node goes, and as what. Rejects with `NoEdgeError` if it goes nowhere. */
  async route(node: string, output: unknown, options: RouteOptions = {}): Promise<{ to: Target; value: unknown }> {
    const { to, value } = await routeOutput(this.#node(node), output, options.input, mockContext(options).scope);
    return { to: to === END ? FINISH : to, value };
  }

  /** Where this error of a node goes. Rejects with the error if no edge takes it. */
  async routeError(node: string, error: Error, options: RouteOptions = {}): Promise<{ to: Target; value: unknown }> {
    const { to, value } = await routeError(this.#node(node), error, options.input, mockContext(options).scope);
    return { to: to === END ? FINISH : to, value };
  }

  /** Runs one node alone, in a `mockContext` with these options, and gives its output. */
  async run(node: string, input: unknown, options: MockContextOptions = {}): Promise<unknown> {
    return this.#node(node).body.run(input, mockContext(options).scope);
  }

  /** The graph inside a node. `index` counts the subgraphs among its branches. */
  subgraph(node: string, index = 0): GraphProbe {
    const { where, body } = this.#node(node);
    const inner = body.subgraphs?.[index];
    if (!inner) throw misuse(`${where} has no subgraph at index ${index}.`);
    return new GraphProbe(inner);
  }

  #node(name: string): Node {
    const node = this.#graph.nodes.get(name);
    if (!node) throw misuse(`${this.#graph.name} has no node "${name}". Its nodes are: ${this.nodes.join(', ')}.`);
    return node;
  }
}

/** The graph of one of an app's agents. */
export function graphOf(app: HeddleApp, agent: Class | string): GraphProbe {
  return new GraphProbe(graphBehind(app.runner.environment.agent(agent)).graph);
}

/** The nodes that these events entered, in order. One in a subgraph reads like `research/search`. */
export function pathOf(events: readonly RunEvent[]): string[] {
  // A node that goes on after a pause starts again under the same step, and is still one visit.
  const visits = new Map<string, string>();
  for (const event of events) {
    if (event.type === 'nodeExecutionStarting')
      visits.set(`${event.runId} ${event.step}`, [...event.path, event.node].join('/'));
  }
  return [...visits.values()];
}
