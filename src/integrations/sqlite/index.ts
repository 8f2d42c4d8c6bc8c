export type { Retention } from '../sql/retention';
export { sqliteCache } from './sqlite-cache';
export { sqliteDocuments } from './sqlite-documents';
export { sqliteStore, type SqliteStoreOptions } from './sqlite-store';
