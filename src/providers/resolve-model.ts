import { HeddleError } from '../errors/heddle-error';
import type { Model } from '../llm/model';
import { type ProviderName, PROVIDERS } from './catalog';
import { providerModel } from './provider-model';

/** Splits `'provider/id'` at its first slash, since ids may hold more. */
export function parseModelName(name: string): { provider: ProviderName; id: string } {
  const names = Object.keys(PROVIDERS) as ProviderName[];
  const [, prefix, id] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  const provider = names.find((each) => each.toLowerCase() === prefix?.toLowerCase());
  if (provider) return { provider, id };
  const message = `"${name}" names no model. Write 'provider/id', where the provider is one of: ${names.join(', ')}.`;
  throw new HeddleError('UNKNOWN_MODEL', message, { fatal: true });
}

/** The model that a `'provider/id'` string names. */
export function resolveModel(name: string): Model {
  const { provider, id } = parseModelName(name);
  return providerModel(provider, id);
}
