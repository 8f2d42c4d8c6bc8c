import type { MemberMetadata } from '../decorators/member-metadata';
import type { Class } from '../schema/schema';
import type { ProviderInfo } from './container/container';

/** The class that has a provider's decorators. A fake has none, so the class that it replaces describes it. */
export function declaringClass<T>(
  { token, type }: ProviderInfo,
  instance: unknown,
  metadata: MemberMetadata<T>,
): Class | undefined {
  const candidates = [(instance as object | undefined)?.constructor, type, token];
  return candidates.find((each): each is Class => typeof each === 'function' && metadata.of(each as Class).size > 0);
}
