import { createHash } from 'node:crypto';

const LONGEST_KEY = 200;

/**
 * Any text as a value that both databases can keep and index: neither takes NUL or a lone surrogate, and Postgres
 * limits an index entry's size. Ordinary ids stay as they are. No escaped text starts with a quote, so a digest can.
 */
export function toKey(text: string): string {
  const escaped = JSON.stringify(text).slice(1, -1);
  return escaped.length <= LONGEST_KEY ? escaped : `"${createHash('sha256').update(escaped).digest('hex')}`;
}

/** The text behind a key. A digest stays as it is. */
export function fromKey(key: string): string {
  return key.startsWith('"') ? key : (JSON.parse(`"${key}"`) as string);
}
