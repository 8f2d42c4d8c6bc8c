import { Console } from 'node:console';
import { styleText } from 'node:util';
import { json, plain } from './text';

export type Style = 'dim' | 'bold' | 'red' | 'green' | 'yellow' | 'cyan';

/** Whatever the app logs goes to stderr, so that stdout holds only the command's result. */
export function reserveStdout(): void {
  Object.assign(console, new Console(process.stderr));
}

/** Node's `hasColors` heeds NO_COLOR, FORCE_COLOR and TERM. */
export function paint(text: string, style: Style | undefined, stream: NodeJS.WriteStream): string {
  return style && stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** A line of the command's result. */
export function print(text: string, style?: Style): void {
  process.stdout.write(`${paint(plain(text), style, process.stdout)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${json(value)}\n`);
}

/** A line of progress or an error, on stderr. */
export function note(text: string, style?: Style): void {
  process.stderr.write(`${paint(plain(text), style, process.stderr)}\n`);
}
