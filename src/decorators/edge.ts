import type { OutputOf } from '../runtime/agent-of';
import type { RunContext } from '../runtime/run-context';
import type { Class } from '../schema/schema';
import type { Edge as CompiledEdge, FINISH } from '../strategies/graph/graph';
import type { NodeInput, NodeOutput } from '../strategies/graph/graph-node';
import { MemberMetadata } from './member-metadata';
import type { NodeMember } from './node';

/** `value` is the node's output, or on an error edge its error. `input` is what the node was given. */
export interface EdgeOptions<Value, Narrowed extends Value, Wanted, Input, Caught, Mapper> {
  /** Makes this an error edge, for errors of this class. */
  readonly catch?: abstract new (...args: never[]) => Caught;
  /** Whether to take the edge. A type guard narrows what it forwards. */
  readonly when?:
    | ((value: Value, ctx: RunContext, input: Input) => value is Narrowed)
    | ((value: Value, ctx: RunContext, input: Input) => boolean | Promise<boolean>);
  /** What to forward in place of the value. */
  readonly map?: Mapper & ((value: Given<Narrowed>, ctx: RunContext, input: Input) => Wanted | Promise<Wanted>);
  /** Names the edge in diagrams, events and errors. */
  readonly label?: string;
}

/** An edge as it was written. */
export interface EdgeDeclaration {
  readonly to: unknown;
  readonly options?: Pick<CompiledEdge, 'when' | 'map'> & {
    readonly catch?: Class<Error>;
    /** The class of `onInstanceOf`. */
    readonly type?: Class;
    readonly label?: string;
  };
}

type Members<Host> = Extract<{ [Key in keyof Host]: Host[Key] extends NodeMember ? Key : never }[keyof Host], string>;
type Accepted<Host, To> = To extends keyof Host ? NodeInput<Host[To]> : OutputOf<Host>;
type Subject<Member, Caught> = Given<[Caught] extends [never] ? NodeOutput<Member> : Caught>;

/** Like `NoInfer`, which would keep the compiler from seeing that `(ticket) => ticket.kind === 'refund'` is a guard. */
type Given<T> = [T][T extends unknown ? 0 : never];

type Literal = '' | 0 | boolean | Literal[] | [Literal] | { [key: string]: Literal };

/** Always `never`. But a `map` is typed before `To` is put in, and this keeps `{ kind: 'refund' }` from widening. */
type KeepLiterals<To> = [To] extends [never] ? Literal : never;

// The compiler prints this type, so its key is the message.
type Fit<Sent, Wanted> = [Sent] extends [Wanted]
  ? unknown
  : {
      'This edge sends what its target does not take: add a map or a narrowing when': {
        sends: Sent;
        targetTakes: Wanted;
      };
    };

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
  Narrowed extends Subject<Host[Key], Caught> = Subject<Host[Key], Caught>,
  Mapper = unknown,
>(
  to: To,
  options?: EdgeOptions<
    Subject<Host[Key], Caught>,
    Narrowed,
    Given<Accepted<Host, To>> | KeepLiterals<To>,
    Given<NodeInput<Host[Key]>>,
    Caught,
    Mapper
  >,
): (
  host: Host,
  key: Key & NoInfer<unknown extends Mapper ? Fit<Narrowed, Accepted<Host, To>> : unknown>,
  descriptor?: PropertyDescriptor,
) => void {
  return (host, key) => edgeMetadata.add(host, key, { to, options } as EdgeDeclaration);
}
