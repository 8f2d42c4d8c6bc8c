import type { Class } from '../schema/schema';

/** A class's method, also where a binding decorator has put a getter in its place. Nothing for any other member. */
export function methodOf(type: Class, member: string): unknown {
  try {
    const method: unknown = type.prototype[member];
    return typeof method === 'function' ? method : undefined;
  } catch {
    // The getter of a value needs an instance.
    return undefined;
  }
}
