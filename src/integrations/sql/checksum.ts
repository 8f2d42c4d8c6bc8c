import { crc32 } from 'node:zlib';
import { StoreError } from '../../journal/store-errors';
import { parseStored } from './parse-stored';

const LENGTH = 8;

/** JSON behind its checksum. Damage that leaves JSON valid could otherwise change what a resumed run does. */
export function toChecked(value: unknown): string {
  const json = JSON.stringify(value);
  return checksumOf(json) + json;
}

export function parseChecked<T>(text: string): T {
  const json = text.slice(LENGTH);
  if (text.startsWith(checksumOf(json))) return parseStored(json);
  throw new StoreError(
    'A run in the store is damaged: a row does not match its checksum. Restore the store from a backup, or remove the ' +
      'run with app.deleteSession().',
  );
}

function checksumOf(json: string): string {
  return crc32(json).toString(16).padStart(LENGTH, '0');
}
