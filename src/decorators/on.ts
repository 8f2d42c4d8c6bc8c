import type { EventOf, EventType, RunEvent } from '../runtime/events';
import { MemberMetadata } from './member-metadata';

export const onMetadata = new MemberMetadata<EventType | '*'>();

type Handler<Type> = (event: Type extends EventType ? EventOf<Type> : RunEvent) => unknown;

/**
 * Calls a method for each event of a type, or with `'*'` for all. On an agent, or on a feature that agents list, it hears
 * those agents; on any other provider it hears them all. A handler is not awaited, and cannot fail the run.
 */
export function On<Type extends EventType | '*'>(type: Type) {
  return <Method extends Handler<Type>>(
    host: object,
    key: string,
    _descriptor: TypedPropertyDescriptor<Method>,
  ): void => onMetadata.add(host, key, type);
}
