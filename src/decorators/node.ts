import type { InputOf } from '../runtime/agent-of';
import type { RunContext } from '../runtime/run-context';
import type { RetryOptions } from '../strategies/graph/graph';
import type { GraphNode, NodeInput } from '../strategies/graph/graph-node';
import { MemberMetadata } from './member-metadata';

export interface NodeOptions<Start extends boolean = boolean> {
  /** The graph's input goes here. A subclass's start node replaces that of its parent. */
  readonly start?: Start;
  /** The node's code may start again after a crash or a pause. Its `ctx` calls are then replayed, not repeated. */
  readonly idempotent?: boolean;
  /** Runs the node again when it throws. All attempts have the same `ctx.idempotencyKey`. */
  readonly retry?: RetryOptions;
  /** For each attempt. */
  readonly timeoutMs?: number;
}

export type NodeMember = GraphNode<never, unknown> | ((input: never, ctx: RunContext) => unknown);

// The compiler prints these types, so their keys are its messages.
type Checked<Host, Member, Start> = [Member] extends [NodeMember]
  ? [Start, InputOf<Host>] extends [false, unknown] | [boolean, NodeInput<Member>]
    ? unknown
    : {
        'The start node must take the input of its class: see AgentOf': {
          input: InputOf<Host>;
          nodeTakes: NodeInput<Member>;
        };
      }
  : { 'A node is a method (input, ctx: RunContext) or a property made by nodes': Member };

export const nodeMetadata = new MemberMetadata<{ readonly options: NodeOptions; readonly host: object }>();

/** Makes a public method, or a property that holds one of `nodes`, a node of its class's graph. */
export function Node<Host extends object, Key extends keyof Host, Start extends boolean = false>(
  options: NodeOptions<Start> = {},
): (host: Host, key: Key & NoInfer<Checked<Host, Host[Key], Start>>, descriptor?: PropertyDescriptor) => void {
  return (host, key) => nodeMetadata.add(host, key, { options, host });
}
