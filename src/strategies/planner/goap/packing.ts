import type { Variable } from './variable';

// A packed state is a string of 16-bit words in which each variable takes `width` bits. A code too large for its
// width is written as all ones, and follows in full. Trailing zeros are dropped, so that a variable which a belief
// adds in mid-search leaves the older states' keys valid.

const { fromCharCode } = String;
const { clz32, min } = Math;
const HALF = 15;

/** The fewest bits that hold `count` codes and the escape. */
export function widthFor(count: number): number {
  return min(HALF, 32 - clz32(count));
}

/** Packs and unpacks the current values of some variables. */
export class Packer {
  /** A cheap digest of the state last packed. */
  digest = 0;
  private readonly words: number[] = [];
  private key = '';
  private position = 0;
  private buffer = 0;
  private bits = 0;

  constructor(private readonly variables: readonly Variable[]) {}

  pack(): string {
    const { words } = this;
    this.position = this.buffer = this.bits = 0;
    for (const { current, width } of this.variables) {
      const escape = (1 << width) - 1;
      this.write(min(current.code, escape), width);
      if (current.code < escape) continue;
      this.write(current.code & ((1 << HALF) - 1), HALF);
      this.write(current.code >> HALF, HALF);
    }
    words[this.position++] = this.buffer;
    while (this.position > 0 && words[this.position - 1] === 0) this.position--;
    if (words.length !== this.position) words.length = this.position;

    let digest = 0;
    for (const word of words) digest = (digest * 31 + word + (word >> 7)) & 0xffffff;
    this.digest = digest;
    return fromCharCode(...words);
  }

  unpack(key: string): void {
    this.key = key;
    this.position = this.buffer = this.bits = 0;
    for (const variable of this.variables) {
      let code = this.read(variable.width);
      if (code === (1 << variable.width) - 1) code = this.read(HALF) | (this.read(HALF) << HALF);
      variable.current = variable.facts[code];
    }
  }

  private write(code: number, width: number): void {
    this.buffer |= code << this.bits;
    this.bits += width;
    if (this.bits < 16) return;
    this.words[this.position++] = this.buffer & 0xffff;
    this.buffer >>= 16;
    this.bits -= 16;
  }

  private read(width: number): number {
    if (this.bits < width) {
      if (this.position < this.key.length) this.buffer |= this.key.charCodeAt(this.position++) << this.bits;
      this.bits += 16;
    }
    const code = this.buffer & ((1 << width) - 1);
    this.buffer >>= width;
    this.bits -= width;
    return code;
  }
}
