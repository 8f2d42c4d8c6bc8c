import { HeddleError } from '../errors/heddle-error';
import type { Problem } from '../errors/startup-error';

/** A class, method or schema that cannot be described to a model, with every reason found. */
export class SchemaError extends HeddleError {
  constructor(readonly problems: Problem[]) {
    const list = problems.map(({ where, what, fix }) => `${where}: ${what}\n  ${fix}`);
    super('SCHEMA', list.join('\n\n'), { fatal: true });
  }
}
