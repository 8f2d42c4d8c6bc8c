import type { Class } from '../../schema/schema';
import { writtenParameters } from '../../schema/syntax';

/** A parameter's name for a message, or undefined if the source does not show one. */
export function constructorParameterName(type: Class, index: number): string | undefined {
  const source = Function.prototype.toString.call(type);
  const start = source.search(/(?<![.\w$])constructor\s*\(/);
  return start < 0 ? undefined : writtenParameters(source.slice(start), 'constructor')?.[index]?.name;
}
