import { HeddleError } from '../errors/heddle-error';
import type { Problem } from '../errors/startup-error';

/** A class, method or schema that cannot be described to a model, with every reason found. */
export class SchemaError extends HeddleError {
  constructor(readonly problems: Problem[]) {
    super('SCHEMA', problems.map(({ where, what, fix }) => `${where}: ${what}\n  ${fix}`).join('\n\n'), { fatal: true });
  }
}
