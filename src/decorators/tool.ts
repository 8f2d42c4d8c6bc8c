import type { RunContext } from '../runtime/run-context';
import type { Described, SchemaSource } from '../schema/schema';
import type { Arguments, ToolSettings } from '../tools/tool-definition';
import { MemberMetadata } from './member-metadata';

export interface ToolOptions<Args = Arguments, Source = SchemaSource> extends ToolSettings<Args, RunContext> {
  /** The method's name by default. */
  readonly name?: string;
  /** A DTO class or Standard Schema for the method's first parameter, where its type cannot be seen at run time. */
  readonly schema?: Source;
  /** The parameters' names in order, where a minifier or another decorator hides them. */
  readonly parameterNames?: readonly string[];
}

/** A lone DTO is the arguments; positional parameters become an object by name. */
type ArgumentsOf<Method> = Method extends (first: infer First, ...rest: infer Rest) => unknown
  ? Rest extends [ctx?: RunContext]
    ? First extends Date | RunContext | readonly unknown[] ? Arguments : First extends object ? First : Arguments
    : Arguments
  : Arguments;

type MethodOf<Host, Key> = Key extends keyof Host ? Host[Key] : unknown;

export const toolMetadata = new MemberMetadata<ToolOptions>();

/** Offers a method to the agents that list its class in `tools`. It stays an ordinary method. */
export function Tool<Host extends object, Key extends string, Source extends SchemaSource = never>(
  options?: ToolOptions<NoInfer<[Source] extends [never] ? ArgumentsOf<MethodOf<Host, Key>> : Described<Source>>, Source>,
): (host: Host, key: Key, descriptor: PropertyDescriptor) => void {
  return (host, key) => toolMetadata.add(host, key, (options ?? {}) as ToolOptions);
}
