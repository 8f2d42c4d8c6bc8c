import { createInterface, type Interface } from 'node:readline';
import { paint, type Style } from './output';

/** Reads a person's lines. At a terminal it listens only while it asks, so that Ctrl-C is a signal at other times. */
export class Prompter {
  private history: string[] = [];
  private piped?: AsyncIterator<string>;

  constructor(private readonly signal: AbortSignal) {}

  /** Undefined at the end of the input, and after Ctrl-C. */
  async ask(prompt: string, style?: Style): Promise<string | undefined> {
    if (this.signal.aborted) return undefined;
    if (process.stdin.isTTY) return this.askTerminal(paint(prompt, style, process.stderr));
    this.piped ??= createInterface({ input: process.stdin, signal: this.signal })[Symbol.asyncIterator]();
    return (await this.piped.next()).value as string | undefined;
  }

  private askTerminal(prompt: string): Promise<string | undefined> {
    const { history, signal } = this;
    const lines: Interface = createInterface({ input: process.stdin, output: process.stderr, history, signal });
    lines.on('history', (changed) => (this.history = changed));
    lines.on('SIGINT', () => process.emit('SIGINT', 'SIGINT'));
    const typed: string[] = [];
    lines.on('line', (line) => {
      // The lines of a paste come in one turn of the event loop, and are one answer.
      if (typed.push(line) === 1) setImmediate(() => lines.close());
    });
    lines.setPrompt(prompt);
    lines.prompt();
    return new Promise((resolve) => {
      lines.on('close', () => {
        if (typed.length === 0 || lines.line) process.stderr.write('\n');
        resolve(typed.length === 0 ? undefined : [...typed, lines.line].join('\n').replace(/\n$/, ''));
      });
    });
  }
}
