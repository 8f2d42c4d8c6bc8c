import type { LRUCache } from 'lru-cache';
import { checkPositive } from '../options';

/** Where a response cache keeps its replies. Implement it to bring your own. */
export interface CacheStorage {
  /** Nothing for a key that is absent or has expired. */
  get(key: string): Promise<string | undefined>;
  set(key: string, value: string, ttlMs: number): Promise<void>;
}

export interface MemoryCacheOptions {
  /** 64 MiB by default. The replies that have gone longest without use make room. */
  readonly maxBytes?: number;
}

/** What an entry takes beside its text. */
const ENTRY_BYTES = 256;

/** Keeps replies in this process. */
export function memoryCache({ maxBytes = 64 * 2 ** 20 }: MemoryCacheOptions = {}): CacheStorage {
  checkPositive('memoryCache', { maxBytes }, 'whole');
  let entries: Promise<LRUCache<string, { value: string; expiresAt: number }>> | undefined;
  const open = () => (entries ??= import('lru-cache').then(({ LRUCache }) => new LRUCache({ maxSize: maxBytes })));
  return {
    async get(key) {
      const entry = (await open()).get(key);
      return entry && entry.expiresAt > Date.now() ? entry.value : undefined;
    },
    async set(key, value, ttlMs) {
      (await open()).set(key, { value, expiresAt: Date.now() + ttlMs }, { size: value.length * 2 + ENTRY_BYTES });
    },
  };
}
