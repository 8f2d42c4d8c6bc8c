export type { Retention } from '../sql/retention';
export { postgresCache } from './postgres-cache';
export { postgresDocuments } from './postgres-documents';
export { postgresStore, type PostgresStoreOptions } from './postgres-store';
