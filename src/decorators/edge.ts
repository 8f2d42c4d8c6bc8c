import type { OutputOf } from '../runtime/agent-of';
import type { RunContext } from '../runtime/run-context';
import type { Class } from '../schema/schema';
import type { Edge as CompiledEdge, FINISH } from '../strategies/graph/graph';
import type { NodeInput, NodeOutput } from '../strategies/graph/graph-node';
import { MemberMetadata } from './member-metadata';
import type { NodeMember } from './node';

/** `value` is the node's output, or on an error edge its error. `input` is what the node was given. */
export interface EdgeOptions<Value, Narrowed, Mapped, Input, Caught> {
  /** Makes this an error edge, for errors of this class. */
  readonly catch?: abstract new (...args: never[]) => Caught;
  /** Whether to take the edge. A type guard narrows what it forwards. */
  readonly when?:
    | ((value: Value, ctx: RunContext, input: Input) => value is Value & Narrowed)
    | ((value: Value, ctx: RunContext, input: Input) => boolean | Promise<boolean>);
  /** What to forward in place of the value. */
  readonly map?: (value: NoInfer<Narrowed>, ctx: RunContext, input: Input) => Mapped | Promise<Mapped>;
  /** Names the edge in diagrams, events and errors. */
  readonly label?: string;
}

/** An edge as it was written. */
export interface EdgeDeclaration extends Pick<CompiledEdge, 'when' | 'map'> {
  readonly to: unknown;
  readonly catch?: Class<Error>;
  readonly label?: string;
}

type Members<Host> = { [Key in keyof Host]: Host[Key] extends NodeMember ? Key : never }[keyof Host] & string;
type Accepted<Host, To> = To extends keyof Host ? NodeInput<Host[To]> : OutputOf<Host>;
type Or<T, Otherwise> = [T] extends [never] ? Otherwise : T;

// The compiler prints this type, so its key is the message.
type Fit<Sent, Wanted> = [Sent] extends [Wanted]
  ? unknown
  : { 'This edge sends what its target does not take: add a map or a narrowing when': { sends: Sent; targetTakes: Wanted } };

export const edgeMetadata = new MemberMetadata<EdgeDeclaration>();

/**
 * Sends a node's output to another node or to `FINISH`. A node's edges are tried from top to bottom, and the first
 * that matches is taken.
 */
// Keep it to one signature: overloads break the inference of Host and Key from the decorated member.
export function Edge<
  Host extends object,
  Key extends keyof Host,
  To extends Members<Host> | typeof FINISH,
  Caught extends Error = never,
  Narrowed = Or<Caught, NodeOutput<Host[Key]>>,
  Mapped extends Accepted<Host, To> = never,
>(
  to: To,
  options?: EdgeOptions<NoInfer<Or<Caught, NodeOutput<Host[Key]>>>, Narrowed, Mapped, NoInfer<NodeInput<Host[Key]>>, Caught>,
): (host: Host, key: Key & NoInfer<Fit<Or<Mapped, Narrowed>, Accepted<Host, To>>>, descriptor?: PropertyDescriptor) => void {
  return (host, key) => edgeMetadata.add(host, key, { ...options, to } as EdgeDeclaration);
}
