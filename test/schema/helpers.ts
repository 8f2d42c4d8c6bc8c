import { SchemaError } from '../../src/schema/schema-error';

/** The broken rules as "path rule", or none. */
export const broken = (parsed) => (parsed.issues ?? []).map(({ path, rule }) => `${path} ${rule}`);

export function problemsOf(compile) {
  try {
    compile();
  } catch (error) {
    if (error instanceof SchemaError) return error.problems;
    throw error;
  }
  throw new Error('It compiled.');
}
