import type * as Acorn from 'acorn';
import type { Class } from '../../schema/schema';

/** A parameter's name for a message, or undefined if the source does not show one. */
export function constructorParameterName(type: Class, index: number): string | undefined {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- only an app with a mistake pays for the parser
  const { parseExpressionAt } = require('acorn') as typeof Acorn;
  let parsed: Acorn.Expression;
  try {
    parsed = parseExpressionAt(Function.prototype.toString.call(type), 0, { ecmaVersion: 'latest' });
  } catch {
    return undefined;
  }
  if (parsed.type !== 'ClassExpression') return undefined;
  for (const member of parsed.body.body) {
    if (member.type !== 'MethodDefinition' || member.kind !== 'constructor') continue;
    const parameter: Acorn.Pattern | undefined = member.value.params[index];
    const target = parameter?.type === 'AssignmentPattern' ? parameter.left : parameter;
    return target?.type === 'Identifier' ? target.name : undefined;
  }
  return undefined;
}
