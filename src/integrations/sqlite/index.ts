export type { Retention } from '../sql/retention';
export { sqliteStore, type SqliteStoreOptions } from './sqlite-store';
