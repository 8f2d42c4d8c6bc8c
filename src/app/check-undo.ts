import type { Class } from '../schema/schema';
import type { Assembly } from './assembly';

/** Reports an `undo` that names no other method, and lets the journal hold the result that it will be given. */
export function checkUndo(type: Class, member: string, undo: string, instance: unknown, assembly: Assembly): void {
  const hosts = [type.prototype, instance] as (Record<string, unknown> | undefined)[];
  const where = `${type.name}.${member}`;
  if (typeof undo !== 'string' || !hosts.some((host) => typeof host?.[undo] === 'function')) {
    const given = typeof undo === 'string' ? `"${undo}"` : `a ${typeof undo}`;
    const what = `"undo" is ${given}, which is not the name of a method of ${type.name}.`;
    assembly.report(where, what, 'Name the method that reverses this tool. It takes (args, result, ctx).');
  } else if (undo === member) {
    assembly.report(where, '"undo" names the tool itself.', 'Name the method that reverses it.');
  }
  assembly.knowSignature(type, member);
}
