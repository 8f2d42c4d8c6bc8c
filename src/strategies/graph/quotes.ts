import type { Entry } from '../../journal/entry';
import type { Past } from '../../journal/past';
import { StoreError } from '../../journal/store-errors';
import type { ToolResult } from '../../llm/message';
import { dataOf, type Exchange } from '../../runtime/changes';
import { QUOTE_LENGTH } from '../../runtime/execution';
import type { Scope } from '../../runtime/scope';

// What travels along edges is mostly text that the journal holds already: a reply, a tool's result or the node's own
// input. So a long string is stored as a pointer to that.

export const QUOTE = '$heddle.quote';
const MARK = `{"${QUOTE}":`;

/** The step whose entry holds the text and the text's position in it, or else the input of the step itself. */
type Pointer = readonly [key: string, index: number] | 'input';

/** A value's codec text with pointers in place of the long strings that are stored elsewhere. */
export function quote(encoded: string, step: Scope, input: unknown): string {
  // A value that looks like a pointer is stored as it is, in a wrapper that says so.
  if (encoded.includes(QUOTE)) return `${MARK}"none","value":${encoded}}`;
  if (encoded.length <= QUOTE_LENGTH) return encoded;
  const pointers = new Map<string, Pointer>();
  for (const entry of step.execution.quotable)
    textsOf(entry).forEach((text, index) => pointers.set(text, [entry.key, index]));
  if (typeof input === 'string') pointers.set(input, 'input');
  if (pointers.size === 0) return encoded;

  return JSON.stringify(JSON.parse(encoded), (_key, value: unknown) => {
    const pointer = typeof value === 'string' && value.length > QUOTE_LENGTH && pointers.get(value);
    return pointer ? { [QUOTE]: pointer } : value;
  });
}

/** The codec text that `quote` was given. */
export function unquote(stored: string, step: Scope, input: unknown): string {
  if (!stored.includes(MARK)) return stored;
  if (stored.startsWith(`${MARK}"none"`)) return JSON.stringify((JSON.parse(stored) as { value: unknown }).value);
  return JSON.stringify(JSON.parse(stored), (_key, value: unknown) => {
    const pointer = (value as { [QUOTE]?: Pointer } | null)?.[QUOTE];
    if (!pointer) return value;
    return pointer === 'input' ? input : textAt(step.execution.root?.past, pointer[0], pointer[1]);
  });
}

function textAt(root: Past | undefined, key: string, index: number): string {
  let past = root;
  const positions = key.split('.');
  positions.forEach((position, depth) => {
    const wanted = positions.slice(0, depth + 1).join('.');
    const likely = past?.children[Number(position)];
    past = likely?.key === wanted ? likely : past?.children.find((child) => child.key === wanted);
  });
  const text = past?.end && textsOf(past.end.entry)[index];
  if (text === undefined)
    throw new StoreError(`The journal is damaged: it quotes step ${key}, which has no such text.`);
  return text;
}

const texts = new WeakMap<Entry, readonly string[]>();

/** A result's text, or all the strings of a reply, the arguments of its calls included. */
function textsOf(entry: Entry): readonly string[] {
  let found = texts.get(entry);
  if (!found) {
    found =
      entry.type === 'result' ? [dataOf<ToolResult>(entry).text] : stringsIn(dataOf<Exchange>(entry).message.parts);
    texts.set(entry, found);
  }
  return found;
}

// Short strings are listed too: a masked secret changes a length, and must not change a position.
export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
