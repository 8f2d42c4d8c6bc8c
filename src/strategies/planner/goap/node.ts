import { UNSET } from './cost';
import type { Landmark } from './landmark-cut';
import type { Operator } from './task';

// What a search makes many of is a class, not a literal. After one large search V8 would allocate every such literal
// in the old generation, and small searches would take three times as long.

/** A state, with the best way to it that is known. */
export class Node {
  cost = Infinity;
  /** How many steps of the way cost nothing. Fewer is better, which keeps idle steps out of plans. */
  free = 0;
  /** No plan from here costs less. */
  estimate = UNSET;
  via: Edge | undefined = undefined;
  /** The last step found that was a best way to its target. Undefined until expanded at the present cost. */
  edges: Edge | null | undefined = undefined;
  /** The next step of a cheapest plan through here; null if there is none; undefined if not known. */
  onward: Edge | null | undefined = undefined;

  constructor(
    readonly key: string,
    /** Undefined until the heuristic has looked at the state. */
    public landmarks: readonly Landmark[] | undefined,
  ) {
    this.estimate = 0;
  }
}

/** One action taken in one state. */
export class Edge {
  readonly cost: number = UNSET;

  constructor(
    readonly from: Node,
    readonly to: Node,
    readonly operator: Operator,
    cost: number,
    readonly sibling: Edge | null,
  ) {
    this.cost = cost;
  }
}
