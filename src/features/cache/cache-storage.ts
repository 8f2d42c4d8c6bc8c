import type { LRUCache } from 'lru-cache';
import { checkPositive } from '../options';

/** Where a response cache keeps its replies. Implement it to bring your own. */
export interface CacheStorage {
  /** Nothing for a key that is absent or has expired. */
  get(key: string): Promise<string | undefined>;
  /** `sessionId` is that of the run which got the reply. */
  set(key: string, value: string, ttlMs: number, sessionId?: string): Promise<void>;
  /** Removes the replies that were set for a session. */
  deleteSession?(sessionId: string): Promise<void>;
}

export interface MemoryCacheOptions {
  /** 64 MiB by default. The replies that have gone longest without use make room. */
  readonly maxBytes?: number;
}

interface Cached {
  readonly value: string;
  readonly expiresAt: number;
  readonly sessionId: string | undefined;
}

/** What an entry takes beside its text. */
const ENTRY_BYTES = 400;

/** Keeps replies in this process. */
export function memoryCache({ maxBytes = 64 * 2 ** 20 }: MemoryCacheOptions = {}): CacheStorage {
  checkPositive('memoryCache', { maxBytes }, 'whole');
  const keysBySession = new Map<string | undefined, Set<string>>();
  const onInsert = ({ sessionId }: Cached, key: string): void => {
    keysBySession.set(sessionId, (keysBySession.get(sessionId) ?? new Set<string>()).add(key));
  };
  const dispose = ({ sessionId }: Cached, key: string): void => {
    const keys = keysBySession.get(sessionId);
    if (keys?.delete(key) && keys.size === 0) keysBySession.delete(sessionId);
  };
  let entries: Promise<LRUCache<string, Cached>> | undefined;
  const open = () =>
    (entries ??= import('lru-cache').then(({ LRUCache }) => new LRUCache({ maxSize: maxBytes, onInsert, dispose })));
  return {
    async get(key) {
      const entry = (await open()).get(key);
      return entry && entry.expiresAt > Date.now() ? entry.value : undefined;
    },
    async set(key, value, ttlMs, sessionId) {
      const size = value.length * 2 + ENTRY_BYTES;
      (await open()).set(key, { value, expiresAt: Date.now() + ttlMs, sessionId }, { size });
    },
    async deleteSession(sessionId) {
      const cache = await open();
      for (const key of [...(keysBySession.get(sessionId) ?? [])]) cache.delete(key);
    },
  };
}
