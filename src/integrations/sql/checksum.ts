import { crc32 } from 'node:zlib';
import { parseStored } from './parse-stored';

const LENGTH = 8;

/** JSON behind its checksum. Damage that leaves JSON valid could otherwise change what a resumed run does. */
export function toChecked(value: unknown): string {
  const json = JSON.stringify(value);
  return checksumOf(json) + json;
}

/** Nothing for a text that is damaged. */
export function parseChecked<T>(text: string): T | undefined {
  const json = text.slice(LENGTH);
  return text.startsWith(checksumOf(json)) ? parseStored(json) : undefined;
}

function checksumOf(json: string): string {
  return crc32(json).toString(16).padStart(LENGTH, '0');
}
