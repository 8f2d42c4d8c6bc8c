import type { Class } from '../../schema/schema';
import { loadAcorn } from '../../schema/syntax';
import { isUserClass, lineageOf } from '../../schema/values';

/** What a state class's source shows. Running its constructor would need an input, and show only that input's case. */
export interface StateFields {
  /** Every name in the source, or nothing if the class could have fields that it never names. */
  readonly names: ReadonlySet<string> | undefined;
  /** The fields that start with the same literal in every run. */
  readonly constants: ReadonlyMap<string, unknown>;
}

interface Token {
  readonly text: string;
  readonly value: unknown;
  readonly label: string;
}

const KEYWORDS = new Map<string, unknown>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['undefined', undefined],
]);

/** What follows a name that is assigned to, directly or by destructuring. */
const MAY_WRITE = new Set(['=', '_=', '++/--', ',', ']', '}']);

export function readStateFields(type: Class): StateFields {
  const tokens = lineageOf(type).filter(isUserClass).flatMap(tokensOf);
  // Such as Object.assign(this, input) or this[key] = value.
  const escapes = tokens.some(({ text }, index) => text === 'this' && tokens[index + 1]?.text !== '.');
  if (escapes || tokens.length === 0) return { names: undefined, constants: new Map() };

  const constants = new Map<string, unknown>();
  const variable = new Set<string>();
  tokens.forEach(({ text: name }, index) => {
    const [operator, literal, end] = tokens.slice(index + 1, index + 4);
    if (!MAY_WRITE.has(operator?.label) && tokens[index - 3]?.label !== '++/--') return;
    const setsLiteral = operator?.label === '=' && end?.text === ';' && isLiteral(literal);
    if (!setsLiteral || constants.has(name)) variable.add(name);
    else constants.set(name, KEYWORDS.has(literal.text) ? KEYWORDS.get(literal.text) : literal.value);
  });
  for (const name of variable) constants.delete(name);
  return {
    names: new Set(tokens.map(({ text, label, value }) => (label === 'string' ? String(value) : text))),
    constants,
  };
}

function isLiteral({ text, label }: Token): boolean {
  return KEYWORDS.has(text) || label === 'string' || label === 'num';
}

function tokensOf(type: Class): Token[] {
  const source = `(${Function.prototype.toString.call(type)})`;
  return [...loadAcorn().tokenizer(source, { ecmaVersion: 'latest' })].map((token) => ({
    text: source.slice(token.start, token.end),
    value: (token as { value?: unknown }).value,
    label: token.type.label,
  }));
}
