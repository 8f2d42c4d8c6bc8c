export type { Retention } from '../sql/retention';
export { postgresStore, type PostgresStoreOptions } from './postgres-store';
