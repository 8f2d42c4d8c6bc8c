import { StoreError } from '../../journal/store-errors';

/** Reads a JSON column. */
export function parseStored<T>(json: string): T {
  try {
    return JSON.parse(json) as T;
  } catch (cause) {
    throw new StoreError('A row in the store is damaged: it is not JSON. Restore the store from a backup.', { cause });
  }
}
