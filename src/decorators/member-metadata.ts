import { misuse } from '../runtime/errors';
import type { Class } from '../schema/schema';
import { lineageOf } from '../schema/values';
import { refuseStandard } from './refuse-standard';

/** What one decorator has said about the members of classes. */
export class MemberMetadata<T> {
  private readonly byClass = new WeakMap<object, Map<string, T[]>>();

  /** `host` is what a member decorator is given: the prototype. */
  add(host: object, member: PropertyKey, value: T): void {
    refuseStandard(member);
    if (typeof host === 'function' || typeof member !== 'string') {
      throw misuse(`"${String(member)}" is static or a symbol. Heddle's decorators go on named instance members.`);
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
