import type { Class } from '../schema/schema';
import { lineageOf } from '../schema/values';

/** What one decorator has said about the members of classes. */
export class MemberMetadata<T> {
  private readonly byClass = new WeakMap<object, Map<string, T[]>>();

  /** `host` is what a member decorator is given: the prototype. */
  add(host: object, member: PropertyKey, value: T): void {
    if (typeof host === 'function' || typeof member !== 'string') {
      throw new TypeError(
        "Heddle's decorators go on named instance members, and are legacy decorators: set \"experimentalDecorators\": true and \"emitDecoratorMetadata\": true in tsconfig.json.",
      );
    }
    const members = this.byClass.get(host.constructor) ?? new Map<string, T[]>();
    // Decorators are applied from the bottom up.
    this.byClass.set(host.constructor, members.set(member, [value, ...(members.get(member) ?? [])]));
  }

  /** Each decorated member with its values from top to bottom. Inherited ones come first, unless decorated again. */
  of(type: Class): Map<string, readonly T[]> {
    const members = new Map<string, readonly T[]>();
    for (const ancestor of lineageOf(type).reverse()) {
      for (const [member, values] of this.byClass.get(ancestor) ?? []) members.set(member, values);
    }
    return members;
  }
}
