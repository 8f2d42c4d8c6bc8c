import { StoreError } from '../../journal/store-errors';
import { errorCode } from './driver';

const EXPLANATIONS: readonly (readonly [code: RegExp, explanation: string])[] = [
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, 'cannot grow, because the disk is full. Free some space: saved runs are intact.'],
  [/^SQLITE_IOERR/, 'could not be read or written. Check that the disk is neither full nor failing.'],
  [/^SQLITE_NOTADB/, 'is not a SQLite database, or is damaged. Use another path, or restore it from a backup.'],
  [/^SQLITE_CORRUPT/, 'is damaged. Restore it from a backup.'],
  [/^SQLITE_BUSY/, 'is locked by another process. End that process, or its open transaction.'],
  [/^(SQLITE_(READONLY|CANTOPEN|PERM)|E[A-Z]+$)/, 'cannot be opened. Check that you may write it and its folder.'],
];

export function sqliteError(label: string, cause: unknown): StoreError {
  if (cause instanceof StoreError) return cause;
  const explanation = EXPLANATIONS.find(([code]) => code.test(errorCode(cause)))?.[1] ?? 'could not be used.';
  return new StoreError(`${label} ${explanation} (${(cause as Error).message})`, { cause });
}
