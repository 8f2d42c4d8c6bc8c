import type { Budget } from './budget';
import { cheaper } from './cost';
import { beliefOf, costOf, satisfies } from './evaluate';
import { LandmarkCut, type Landmark } from './landmark-cut';
import { Edge, Node } from './node';
import { Packer } from './packing';
import type { Fields, Sliced } from './problem';
import { StubbornSets } from './stubborn-sets';
import type { Operator, Task } from './task';
import { allHold, type Fact } from './variable';

const NODE_BYTES = 200;
const EDGE_BYTES = 80;
const LANDMARK_BYTES = 200;
// One large Map would stall the event loop each time it grew.
const SHARDS = 61;
const UNSHARDED_STATES = 1024;
const NO_LANDMARKS: readonly Landmark[] = [];

/** The states found so far, and the steps between them. */
export class StateGraph {
  readonly root: Node;
  private readonly packer: Packer;
  private readonly heuristic?: LandmarkCut;
  private readonly stubborn?: StubbornSets;
  private readonly first = new Map<string, Node>();
  private readonly shards: Map<string, Node>[] = [];
  private readonly undo: Fact[] = [];
  private visited?: Node;
  private loaded?: Node;
  private viewed?: Fields;

  constructor(
    readonly task: Task,
    readonly budget: Budget,
    readonly onlyFacts: boolean,
  ) {
    this.packer = new Packer(task.variables);
    if (!task.openEnded && !task.goals.some(({ opaque }) => opaque)) this.heuristic = new LandmarkCut(task);
    if (onlyFacts) this.stubborn = new StubbornSets(task);
    this.root = this.currentNode();
    this.root.cost = 0;
  }

  /** The state as users' functions see it. */
  view(node: Node): Fields {
    this.visit(node);
    return (this.viewed ??= this.task.view());
  }

  meetsGoal(node: Node): boolean {
    this.visit(node);
    for (const goal of this.task.goals) if (this.applies(goal, node)) return true;
    return false;
  }

  /** Raises the node's estimate by the heuristic. Call it once, while `landmarks` is undefined. */
  *evaluate(node: Node): Sliced<void> {
    const { heuristic, budget } = this;
    if (!heuristic) return;
    const { via } = node;
    const landmarks = via?.from.landmarks?.filter(({ operators }) => !operators.includes(via.operator)) ?? [];
    this.visit(node);
    heuristic.load(landmarks);
    for (let landmark = heuristic.cut(); landmark; landmark = heuristic.cut()) {
      landmarks.push(landmark);
      budget.addBytes(LANDMARK_BYTES + landmark.operators.length * 8);
      if (landmarks.length % 8 === 0 && budget.due) yield* budget.pause();
    }
    budget.addBytes(50 + landmarks.length * 10);
    this.loaded = node;
    node.landmarks = landmarks;
    if (heuristic.total > node.estimate) node.estimate = heuristic.total;
  }

  /** Finds the node's successors, leaving out equivalent orderings and those that would cost more than `bound`. */
  expand(node: Node, bound: number): Edge | null {
    if (node.edges !== undefined) return node.edges;
    this.visit(node);
    let last: Edge | null = null;
    for (const operator of this.stubborn?.select() ?? this.task.operators) {
      last = this.step(node, operator, bound, last) ?? last;
    }
    return (node.edges = last);
  }

  /** Applies an operator. Returns nothing if it does not apply, passes `bound`, or is not a best way to its target. */
  step(from: Node, operator: Operator, bound: number, sibling: Edge | null = null): Edge | undefined {
    this.visit(from);
    if (!this.applies(operator, from)) return undefined;
    const { action } = operator;
    const stepCost = typeof action.cost === 'function' ? costOf(action, this.view(from)) : operator.cost;
    const cost = from.cost + stepCost;
    const estimate = this.estimateAfter(from, operator);
    if (cheaper(bound, cost + estimate)) return undefined;

    const to = this.successor(from, operator);
    const free = stepCost === 0 ? from.free + 1 : from.free;
    if (estimate > to.estimate) to.estimate = estimate;
    const better = cheaper(cost, to.cost) || (!cheaper(to.cost, cost) && free < to.free);
    if (!better && (cheaper(to.cost, cost) || free > to.free)) return undefined;

    this.budget.addBytes(EDGE_BYTES);
    const edge = new Edge(from, to, operator, stepCost, sibling);
    if (better) {
      to.cost = cost;
      to.free = free;
      to.via = edge;
      to.edges = to.onward = undefined;
    }
    return edge;
  }

  /** The landmarks that an operator is no part of remain after it, which bounds a successor before it is built. */
  private estimateAfter(from: Node, operator: Operator): number {
    const { heuristic } = this;
    if (!heuristic || !from.landmarks) return 0;
    if (this.loaded !== from) heuristic.load(from.landmarks);
    this.loaded = from;
    const remaining = heuristic.total - (operator.cost - operator.spare);
    return remaining > 0 ? remaining : 0;
  }

  private applies({ needs, action }: Operator, node: Node): boolean {
    if (typeof action.precondition !== 'function') return allHold(needs);
    return satisfies(this.view(node), action.precondition, action);
  }

  private successor(from: Node, { action, effects }: Operator): Node {
    const changes =
      typeof action.belief === 'function' ? this.task.factsOf(beliefOf(action, this.view(from))) : effects;
    for (const fact of changes) {
      this.undo.push(fact.variable.current);
      fact.variable.current = fact;
      fact.reached = true;
    }
    const node = this.currentNode();
    for (let fact = this.undo.pop(); fact; fact = this.undo.pop()) fact.variable.current = fact;
    return node;
  }

  private currentNode(): Node {
    const key = this.packer.pack();
    let table = this.first;
    let node = table.get(key);
    if (!node && table.size >= UNSHARDED_STATES) {
      table = this.shards[this.packer.digest % SHARDS] ??= new Map();
      node = table.get(key);
    }
    if (node) return node;

    this.budget.addState(NODE_BYTES + key.length * 2);
    node = new Node(key, this.heuristic ? undefined : NO_LANDMARKS);
    table.set(key, node);
    return node;
  }

  private visit(node: Node): void {
    if (this.visited === node) return;
    this.packer.unpack(node.key);
    this.visited = node;
    this.viewed = undefined;
  }
}
