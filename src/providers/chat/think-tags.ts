const OPEN = '<think>';
const CLOSE = '</think>';

/** Tells apart the reasoning that some servers put at the start of the text, in <think> tags, however it is cut up. */
export class ThinkTags {
  private state: 'start' | 'inside' | 'after' | 'text' = 'start';
  private space = '';
  /** What may turn out to be the beginning of a tag. */
  private held = '';

  constructor(private readonly emit: (type: 'text' | 'reasoning', text: string) => void) {}

  write(piece: string): void {
    if (this.state === 'text') return this.emit('text', piece);
    let rest = this.held + piece;
    this.held = '';

    if (this.state === 'start') {
      const trimmed = rest.trimStart();
      this.space += rest.slice(0, rest.length - trimmed.length);
      if (OPEN.startsWith(trimmed)) return void (this.held = trimmed);
      if (!trimmed.startsWith(OPEN)) {
        this.state = 'text';
        return this.emit('text', this.space + trimmed);
      }
      this.state = 'inside';
      rest = trimmed.slice(OPEN.length);
    }
    if (this.state === 'inside') {
      const end = rest.indexOf(CLOSE);
      if (end < 0) {
        const tag = rest.lastIndexOf('<');
        if (tag >= 0 && CLOSE.startsWith(rest.slice(tag))) this.held = rest.slice(tag);
        return this.emit('reasoning', rest.slice(0, rest.length - this.held.length));
      }
      this.emit('reasoning', rest.slice(0, end));
      this.state = 'after';
      rest = rest.slice(end + CLOSE.length);
    }
    rest = rest.trimStart();
    if (rest) this.state = 'text';
    this.emit('text', rest);
  }

  end(): void {
    if (this.state === 'inside') this.emit('reasoning', this.held);
    else if (this.state === 'start' && this.held !== OPEN) this.emit('text', this.space + this.held);
  }
}
