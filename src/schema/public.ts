export { CodecError } from './codec-error';
export type { DescriptionOptions } from './descriptions';
export type { Described, Issue, JsonSchema, SchemaSource } from './schema';
export { SchemaError } from './schema-error';
