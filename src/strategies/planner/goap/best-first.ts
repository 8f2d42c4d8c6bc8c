import { cheaper } from './cost';
import { Heap } from './heap';
import type { Fields, Sliced } from './problem';
import type { Edge, Node, StateGraph } from './state-graph';

const ENTRY_BYTES = 70;

interface Entry {
  readonly node: Node;
  /** The entry is stale once the node has a better way to it. */
  readonly via: Edge | undefined;
  readonly total: number;
  readonly remaining: number;
  readonly free: number;
}

/**
 * A*: returns a state that meets the goal, reached at the least cost, or nothing if none is within `bound`.
 * With a `guess` the search follows that too, and the cost is the least only if the guess never overestimates.
 */
export function* bestFirst(graph: StateGraph, bound: number, guess?: (state: Fields) => number): Sliced<Node | undefined> {
  const { budget } = graph;
  const open = new Heap<Entry>(comesFirst);
  const enqueue = (node: Node) => {
    const remaining = guess ? Math.max(node.estimate, guess(graph.view(node))) : node.estimate;
    budget.addBytes(ENTRY_BYTES);
    open.push({ node, via: node.via, total: node.cost + remaining, remaining, free: node.free });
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

const DEAD_END = Infinity;

function comesFirst(a: Entry, b: Entry): boolean {
  if (cheaper(a.total, b.total)) return true;
  if (cheaper(b.total, a.total)) return false;
  if (a.free !== b.free) return a.free < b.free;
  if (a.remaining !== b.remaining) return a.remaining < b.remaining;
  return (a.via?.operator.rank ?? 0) < (b.via?.operator.rank ?? 0);
}
