import { stripVTControlCharacters } from 'node:util';
import { toJson } from '../../tools/render-result';

/** Control characters other than tab and newline, and those that reorder the text around them. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text that cannot move the cursor, set a title or write to the clipboard, however it is split into pieces. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(UNSAFE, '');
}

/** JSON with nothing left out, in which whatever a terminal would act on is escaped. */
export function json(value: unknown, indent?: number): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return (JSON.stringify(value, toJson, indent) ?? 'null').replace(UNSAFE, escape);
}

/** A string as it is, and anything else as JSON. */
export function asText(value: unknown, indent?: number): string {
  return typeof value === 'string' ? value : json(value, indent);
}

/** The start of a value, on one line. */
export function brief(value: unknown, length = 160): string {
  if (value === undefined) return '';
  const text = asText(value);
  const line = plain(text.slice(0, length * 4).replace(/\s+/g, ' ')).trim();
  return line.length > length || text.length > length * 4 ? `${line.slice(0, length - 1)}…` : line;
}

export function table(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const line = (row: readonly string[]): string => row.map((cell, column) => cell.padEnd(widths[column])).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** One word of a command that a person is to paste. */
export function shellWord(text: string): string {
  return /^[\w./:@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
