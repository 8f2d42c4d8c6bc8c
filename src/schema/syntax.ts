import type { Expression, Pattern } from 'acorn';

/** A parameter as written. A destructured one has no name. */
export interface WrittenParameter {
  readonly name?: string;
  readonly isRest: boolean;
  readonly hasDefault: boolean;
  /** The default, if it is a string, number or boolean literal. */
  readonly literal?: unknown;
}

const MAX_ATTEMPTS = 100;
const LOWERED_PRIVATE = /(__classPrivateField[GS]et|_class_private_field_(init|get)|__private(Add|Get))\)?\(this\b/;

let acorn: typeof import('acorn') | undefined;

export function loadAcorn(): typeof import('acorn') {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded on first use, synchronously
  return (acorn ??= require('acorn') as typeof import('acorn'));
}

function parse(source: string): Expression | undefined {
  const { parseExpressionAt } = loadAcorn();
  try {
    const options = { ecmaVersion: 'latest', checkPrivateFields: false, allowImportExportEverywhere: true } as const;
    return parseExpressionAt(source, 0, options);
  } catch {
    return undefined;
  }
}

/** The parameters of a method, or undefined if `source` is not that of a method called `member`. */
export function writtenParameters(source: string, member: string): WrittenParameter[] | undefined {
  // Only the head is parsed, so the body's size and syntax do not matter. It ends at the first ")" that parses.
  let end = source.indexOf(')');
  for (let attempt = 0; end >= 0 && attempt < MAX_ATTEMPTS; attempt++, end = source.indexOf(')', end + 1)) {
    const object = parse(`{${source.slice(0, end + 1)}{}}`);
    const method = object?.type === 'ObjectExpression' ? object.properties[0] : undefined;
    if (method?.type !== 'Property' || method.value.type !== 'FunctionExpression') continue;
    const isWrapper = !method.computed && method.key.type === 'Identifier' && method.key.name !== member;
    return isWrapper ? undefined : method.value.params.map(describe);
  }
  return undefined;
}

function describe(pattern: Pattern): WrittenParameter {
  if (pattern.type === 'RestElement') return { ...describe(pattern.argument), isRest: true };
  if (pattern.type === 'AssignmentPattern') {
    return { ...describe(pattern.left), hasDefault: true, literal: literalOf(pattern.right) };
  }
  return { name: pattern.type === 'Identifier' ? pattern.name : undefined, isRest: false, hasDefault: false };
}

function literalOf(node: Expression): unknown {
  // Coverage tools put a counter before each default.
  if (node.type === 'SequenceExpression') return literalOf(node.expressions[node.expressions.length - 1]);
  if (node.type === 'Literal') return /^(string|number|boolean)$/.test(typeof node.value) ? node.value : undefined;
  const negated = node.type === 'UnaryExpression' && node.operator === '-' ? literalOf(node.argument) : undefined;
  return typeof negated === 'number' ? -negated : undefined;
}

/** Whether a class declares `#private` instance members, natively or as tsc, swc and esbuild lower them. */
export function hasPrivateMembers(source: string): boolean {
  if (LOWERED_PRIVATE.test(source)) return true;
  const node = source.includes('#') ? parse(source) : undefined;
  if (node?.type !== 'ClassExpression') return false;
  const members = node.body.body.filter((part) => part.type !== 'StaticBlock');
  return members.some((member) => !member.static && member.key.type === 'PrivateIdentifier');
}
