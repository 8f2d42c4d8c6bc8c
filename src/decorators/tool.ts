import type { RunContext } from '../runtime/run-context';
import type { Described, SchemaSource } from '../schema/schema';
import type { Arguments, ToolSettings, UndoContext } from '../tools/tool-definition';
import { MemberMetadata } from './member-metadata';

export interface ToolOptions<Args = Arguments, Source = SchemaSource, Undo = string> extends ToolSettings<
  Args,
  RunContext
> {
  /** The method's name by default. */
  readonly name?: string;
  /** A DTO class or Standard Schema for the method's first parameter, where its type cannot be seen at run time. */
  readonly schema?: Source;
  /** The parameters' names in order, where a minifier or another decorator hides them. */
  readonly parameterNames?: readonly string[];
  /** The method that reverses a call when its run is rolled back. It takes the arguments, the result and a context. */
  readonly undo?: Undo;
}

/** A lone DTO is the arguments; positional parameters become an object by name. */
type ArgumentsOf<Method> = Method extends (first: infer First, ...rest: infer Rest) => unknown
  ? Rest extends [ctx?: RunContext]
    ? First extends Date | RunContext | readonly unknown[]
      ? Arguments
      : First extends object
        ? First
        : Arguments
    : Arguments
  : Arguments;

type MethodOf<Host, Key> = Key extends keyof Host ? Host[Key] : unknown;

type ArgumentsFor<Host, Key, Source> = [Source] extends [never]
  ? ArgumentsOf<MethodOf<Host, Key>>
  : Described<Source & SchemaSource>;

type ResultOf<Method> = Method extends (...args: never[]) => infer Result ? Awaited<Result> : unknown;

/** Positional arguments have no type to check. */
type Typed<Args> = Arguments extends Args ? never : Args;

/** `Name` if that method can take the tool's arguments and result. */
type Undoer<Host, Key, Args, Name> =
  MethodOf<Host, Exclude<Name, Key>> extends (
    args: Typed<Args>,
    result: ResultOf<MethodOf<Host, Key>>,
    ctx: UndoContext,
  ) => unknown
    ? Exclude<Name, Key>
    : 'the name of a public method that takes (args, result, ctx)';

export const toolMetadata = new MemberMetadata<ToolOptions>();

/** Offers a method to the agents that list its class in `tools`. It stays an ordinary method. */
export function Tool<
  Host extends object,
  Key extends string,
  Source extends SchemaSource = never,
  Undo extends string = never,
>(
  options?: ToolOptions<
    NoInfer<ArgumentsFor<Host, Key, Source>>,
    Source,
    Undo & NoInfer<Undoer<Host, Key, ArgumentsFor<Host, Key, Source>, Undo>>
  >,
): (host: Host, key: Key, descriptor: PropertyDescriptor) => void {
  return (host, key) => toolMetadata.add(host, key, (options ?? {}) as ToolOptions);
}
