import type { EdgeInfo } from './graph';

interface NodeFields {
  readonly node: string;
  /** The nodes that lead to this node's graph. It is empty in the agent's own graph. */
  readonly path: readonly string[];
}

interface SubgraphFields {
  /** The name of its class. */
  readonly subgraph: string;
  /** The `path` of the nodes inside it. */
  readonly path: readonly string[];
}

/** The events that graphs add. */
export interface GraphEventFields {
  nodeExecutionStarting: NodeFields & { readonly input: unknown };
  /** `output` is from before the edge's `map`. */
  nodeExecutionCompleted: NodeFields & { readonly output: unknown; readonly edge: EdgeInfo };
  /** `edge` is the error edge that took the error, if one did. */
  nodeExecutionFailed: NodeFields & { readonly error: Error; readonly edge?: EdgeInfo };
  /** Attempt number `attempt` failed, and the next follows after `delayMs`. */
  nodeExecutionRetrying: NodeFields & { readonly error: Error; readonly attempt: number; readonly delayMs: number };
  subgraphExecutionStarting: SubgraphFields & { readonly input: unknown };
  subgraphExecutionCompleted: SubgraphFields & { readonly output: unknown };
  subgraphExecutionFailed: SubgraphFields & { readonly error: Error };
}

declare module '../../runtime/events' {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- merges into the runtime's interface
  interface EventFields extends GraphEventFields {}
}
