import type { RunContext } from '../runtime/run-context';
import { MemberMetadata } from './member-metadata';

export interface StrategyOptions {
  /** The method may start again after a crash or a pause. Its `ctx` calls are then replayed, not repeated. */
  readonly idempotent?: boolean;
}

export const strategyMetadata = new MemberMetadata<StrategyOptions>();

/** Makes an agent functional: this method takes its input and a `RunContext`, and returns its output. */
export function Strategy(options: StrategyOptions = {}) {
  return <Method extends (input: never, ctx: RunContext) => unknown>(
    host: object,
    key: string,
    _descriptor: TypedPropertyDescriptor<Method>,
  ): void => strategyMetadata.add(host, key, options);
}
