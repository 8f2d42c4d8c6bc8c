import { pathTo } from './best-first';
import { cheaper } from './cost';
import type { Edge, Node } from './node';
import type { Sliced } from './problem';
import type { StateGraph } from './state-graph';
import { insertInOrder } from './stubborn-sets';
import type { Operator } from './task';

/**
 * Of all plans as good as the one that reaches `end`, returns the first in declaration order. The search prunes
 * orderings and so may find any of them. This walks its plan from the start, and at each step asks whether an
 * earlier-declared action also leads to the goal at the same cost.
 */
export function* breakTies(graph: StateGraph, end: Node): Sliced<Edge[]> {
  const { budget, task } = graph;
  yield* markOnward(graph, end);

  const plan: Edge[] = [];
  for (let node = graph.root; node.onward; node = plan[plan.length - 1].to) {
    let chosen = node.onward;
    if (!node.landmarks) yield* graph.evaluate(node);
    for (const operator of task.operators) {
      if (operator.rank >= chosen.operator.rank) break;
      const edge = graph.step(node, operator, end.cost);
      if (edge && advances(edge) && (yield* completes(graph, edge.to, end))) chosen = edge;
    }
    plan.push(chosen);
    if (plan.length % 8 === 0 && budget.due) yield* budget.pause();
  }
  return plan;
}

/** Marks the plan that was found. Sorting it first leaves the walk little to search for. */
function* markOnward(graph: StateGraph, end: Node): Sliced<void> {
  const { budget } = graph;
  const path = pathTo(end);
  for (const edge of path) edge.from.onward = edge;
  const operators = path.map(({ operator }) => operator);
  if (!graph.onlyFacts || operators.every(({ rank }, index) => index === 0 || operators[index - 1].rank < rank)) return;

  const order: Operator[] = [];
  for (const operator of operators) {
    insertInOrder(order, operator);
    if (budget.due) yield* budget.pause();
  }
  const sorted: Edge[] = [];
  for (const operator of order) {
    if (budget.due) yield* budget.pause();
    const edge = graph.step(sorted.at(-1)?.to ?? graph.root, operator, Infinity);
    if (!edge) return;
    sorted.push(edge);
  }
  for (const edge of sorted) edge.from.onward = edge;
}

/** Whether a plan as good as `end`'s passes through `start`. Searches depth first, and keeps each answer. */
function* completes(graph: StateGraph, start: Node, end: Node): Sliced<boolean> {
  const trail: Edge[] = [];
  let node = start;
  for (;;) {
    if (graph.budget.due) yield* graph.budget.pause();
    let next: Edge | null = null;
    if (node.onward === undefined && within(node, end)) {
      if (!node.landmarks) yield* graph.evaluate(node);
      if (within(node, end) && graph.meetsGoal(node)) break;
      node.onward = null;
      const spent = !cheaper(node.cost, end.cost) && node.free >= end.free;
      if (within(node, end) && !spent) next = graph.expand(node, end.cost);
    } else if (node.onward) break;

    while (!next || !isBestWay(next)) {
      const tried: Edge | undefined = next ?? trail.pop();
      if (!tried) return false;
      next = tried.sibling;
    }
    trail.push(next);
    node = next.to;
  }
  for (const edge of trail) edge.from.onward = edge;
  return true;
}

function within(node: Node, end: Node): boolean {
  return node.free <= end.free && !cheaper(end.cost, node.cost + node.estimate);
}

/** An edge stops being a best way when a better one to its target is found later. */
function isBestWay(edge: Edge): boolean {
  const { from, to, cost } = edge;
  return advances(edge) && !cheaper(to.cost, from.cost + cost) && to.free === from.free + (cost === 0 ? 1 : 0);
}

/** A step whose cost is lost in rounding could otherwise lead in a circle. */
function advances({ from, to, cost }: Edge): boolean {
  return cost === 0 ? to.free > from.free : to.cost > from.cost;
}
