import { HeddleError } from '../errors/heddle-error';
import type { Model } from '../llm/model';

/** The model that a `'provider/id'` string names. */
export function resolveModel(name: string): Model {
  throw new HeddleError('UNKNOWN_PROVIDER', `"${name}" names no known provider.`, { fatal: true });
}
