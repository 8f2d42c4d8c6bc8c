import { cheaper, UNSET } from './cost';
import { Heap } from './heap';
import type { Edge, Node } from './node';
import type { Fields, Sliced } from './problem';
import type { StateGraph } from './state-graph';

const ENTRY_BYTES = 100;
const DEAD_END = Infinity;

/** A node waiting for its turn. */
class Entry {
  /** The entry is stale once the node has a better way to it. */
  readonly via: Edge | undefined;
  readonly free: number;
  readonly total: number = UNSET;
  readonly remaining: number = UNSET;

  constructor(
    readonly node: Node,
    remaining: number,
  ) {
    this.via = node.via;
    this.free = node.free;
    this.total = node.cost + remaining;
    this.remaining = remaining;
  }
}

/**
 * A*: returns a state that meets the goal, reached at the least cost, or nothing if none is within `bound`.
 * With a `guess` the search follows that too, and the cost is the least only if the guess never overestimates.
 */
export function* bestFirst(
  graph: StateGraph,
  bound: number,
  guess?: (state: Fields) => number,
): Sliced<Node | undefined> {
  const { budget } = graph;
  const open = new Heap<Entry>(comesFirst);
  const enqueue = (node: Node) => {
    const remaining = guess ? Math.max(node.estimate, guess(graph.view(node))) : node.estimate;
    budget.addBytes(ENTRY_BYTES);
    open.push(new Entry(node, remaining));
  };

  enqueue(graph.root);
  for (let entry = open.pop(); entry; entry = open.pop()) {
    const { node } = entry;
    budget.addBytes(-ENTRY_BYTES);
    if (entry.via !== node.via) continue;
    if (budget.due) yield* budget.pause();
    // The heuristic is dear, so a node waits on the bound it inherited and is evaluated only when its turn comes.
    if (!node.landmarks) yield* graph.evaluate(node);
    if (node.estimate === DEAD_END || cheaper(bound, node.cost + node.estimate)) continue;
    if (cheaper(entry.total, node.cost + node.estimate)) enqueue(node);
    else if (graph.meetsGoal(node)) return node;
    else {
      for (let edge = graph.expand(node, bound); edge; edge = edge.sibling) {
        if (edge.to.via === edge && edge.to.estimate !== DEAD_END) enqueue(edge.to);
      }
    }
  }
  return undefined;
}

export function pathTo(node: Node): Edge[] {
  const path: Edge[] = [];
  for (let edge = node.via; edge; edge = edge.from.via) path.push(edge);
  return path.reverse();
}

function comesFirst(a: Entry, b: Entry): boolean {
  if (cheaper(a.total, b.total)) return true;
  if (cheaper(b.total, a.total)) return false;
  if (a.free !== b.free) return a.free < b.free;
  if (a.remaining !== b.remaining) return a.remaining < b.remaining;
  return (a.via?.operator.rank ?? 0) < (b.via?.operator.rank ?? 0);
}
