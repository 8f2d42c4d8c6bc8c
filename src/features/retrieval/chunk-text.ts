import { invalidOption } from '../../errors/invalid-option';
import { checkPositive } from '../options';

export interface ChunkOptions {
  /** The most characters in a chunk: 1,000 by default. */
  readonly size?: number;
  /** Up to this many characters from the end of a chunk open the next: a tenth of `size` by default. */
  readonly overlap?: number;
}

/** Where to cut, best first. */
const BREAKS = [/\n[ \t\r]*\n/g, /\n/g, /[.!?]\s|[。！？]/g, /\s/g];

/** Cuts a text into pieces, between paragraphs if it can, else between lines, sentences or words. */
export function chunkText(text: string, { size = 1000, overlap = Math.floor(size / 10) }: ChunkOptions = {}): string[] {
  checkPositive('chunkText', { size }, 'whole');
  if (size < 2 || !Number.isInteger(overlap) || overlap < 0 || overlap > size / 3) {
    throw invalidOption(`chunkText: "size" must be 2 or more, and "overlap" a whole number from 0 to a third of it.`);
  }
  const chunks: string[] = [];
  for (let start = 0; start < text.length;) {
    const end = text.length - start <= size ? text.length : endOfChunk(text, start, size);
    const chunk = text.slice(start, end).trim();
    if (chunk) chunks.push(chunk);
    start = end === text.length ? end : startOfNext(text, end, overlap, start);
  }
  return chunks;
}

/** A break in the first half would leave a stub. */
function endOfChunk(text: string, start: number, size: number): number {
  const from = start + Math.ceil(size / 2);
  const window = text.slice(from, start + size);
  for (const pattern of BREAKS) {
    const last = [...window.matchAll(pattern)].at(-1);
    if (last) return from + last.index + last[0].length;
  }
  return start + size - Number(splitsPair(text, start + size));
}

function startOfNext(text: string, end: number, overlap: number, previous: number): number {
  const from = Math.max(previous + 1, end - overlap);
  const space = text.slice(from, end).search(/\s/);
  return space >= 0 ? from + space + 1 : from + Number(splitsPair(text, from));
}

function splitsPair(text: string, index: number): boolean {
  return text.codePointAt(index - 1)! > 0xffff;
}
