import type { JSONParser } from '@streamparser/json';
import type { Delta } from '../llm/model';

type Progress = Parameters<JSONParser['onValue']>[0];

/** A snapshot waits until the text has grown by this share, so all of them together are linear in its length. */
const GROWTH = 1 / 64;
const MAX_DEPTH = 100;

/** Where a structured answer appears in a reply. */
export interface AnswerPlace {
  /** The tool whose arguments hold it, if not the text. */
  readonly tool?: string;
  /** It is under the field `value`. */
  readonly wrapped: boolean;
}

/** Reads the pieces of a structured answer once each, and gives the object as far as it has come. */
export class PartialOutput {
  private parser?: JSONParser;
  private index?: number;
  private progress?: Progress;
  private over = false;
  private length = 0;
  private shownAt = 0;

  constructor(private readonly place: AnswerPlace) {}

  /** A snapshot that never changes afterwards, or nothing if none is due. */
  push(delta: Delta): unknown {
    const { tool, wrapped } = this.place;
    const isAnswer = delta.type === 'toolCall' ? delta.name === tool : delta.type === 'text' && tool === undefined;
    if (this.over || !isAnswer || (this.index ?? delta.index) !== delta.index) return undefined;
    // A model that was asked in words may say something first.
    const start = this.parser ? 0 : delta.text.indexOf('{');
    if (start < 0) return undefined;
    this.index = delta.index;
    this.length += delta.text.length;
    try {
      (this.parser ??= this.open()).write(delta.text.slice(start));
    } catch {
      // Text after the object, or a mistake that validation will report.
      this.over = true;
    }

    const { progress } = this;
    if (!progress || progress.stack.length > MAX_DEPTH) return undefined;
    const whole = progress.stack.length === 0;
    if (!whole && (this.over || this.length - this.shownAt < this.length * GROWTH)) return undefined;
    this.over = whole;
    this.shownAt = this.length;
    this.progress = undefined;
    const value = (whole ? progress.value : snapshot(progress)) as { value?: unknown };
    return wrapped ? value.value : value;
  }

  private open(): JSONParser {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded at first use, from synchronous code
    const { JSONParser } = require('@streamparser/json') as typeof import('@streamparser/json');
    const parser = new JSONParser({ emitPartialTokens: true, emitPartialValues: true });
    parser.onValue = (progress) => (this.progress = progress);
    return parser;
  }
}

/** Copies only the objects and arrays that are still open. Half a string is shown, but half a number would mislead. */
function snapshot({ value, key, parent, stack, partial }: Progress): unknown {
  let copy = partial && typeof value === 'string' ? withField(parent!, key!, value) : shallowCopy(parent!);
  for (let depth = stack.length - 1; depth > 0; depth--) copy = withField(stack[depth].value, stack[depth].key!, copy);
  return copy;
}

function shallowCopy(container: object): object {
  return Array.isArray(container) ? container.slice() : { ...container };
}

function withField(container: object, key: string | number, value: unknown): object {
  if (!Array.isArray(container)) return { ...container, [key]: value };
  const items = container.slice();
  items[key as number] = value;
  return items;
}
