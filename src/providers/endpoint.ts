import type { Problem } from '../errors/startup-error';
import { ModelError } from '../llm/model-error';
import { type Provider, type ProviderName, PROVIDERS } from './catalog';
import type { BedrockOptions, ConnectionOptions } from './options';
import type { ProtocolName } from './profile';

type Mistake = Omit<Problem, 'where'>;

/** What to call and with which options, before the environment is read. */
export interface Target {
  readonly provider: ProviderName;
  readonly id: string;
  readonly protocol: ProtocolName;
  readonly options: BedrockOptions;
}

/** Where requests go, and what they carry. */
export interface Endpoint extends Pick<ConnectionOptions, 'apiKey' | 'headers' | 'fetch'> {
  readonly label: string;
  readonly protocol: ProtocolName;
  readonly baseUrl: string;
  /** The URL is the one that the SDK's own environment variables were set for. */
  readonly home: boolean;
  readonly maxRetries: number;
  readonly timeoutMs: number;
}

// Node fires a longer timer at once.
export const LONGEST_TIMER = 2 ** 31 - 1;
const KEY_HEADER = /^(authorization|(x-)?api-key)$/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

/** What would make every request to a target fail. */
export function mistakesIn(target: Target): Mistake[] {
  return inspect(target).mistakes;
}

/** Where requests go and the headers that may change their replies, without the key. */
export function fingerprintOf(target: Target): string {
  const { protocol, baseUrl, headers = {} } = inspect(target).endpoint;
  return JSON.stringify([protocol, baseUrl, Object.entries(headers).filter(([name]) => !KEY_HEADER.test(name))]);
}

/** Whether requests stay on this machine. */
export function isLoopback(target: Target): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(parseUrl(inspect(target).endpoint.baseUrl)?.hostname ?? '');
}

export function endpointOf(target: Target): Endpoint {
  const { endpoint, mistakes, lacksKey } = inspect(target);
  if (mistakes.length === 0) return endpoint;
  throw new ModelError(lacksKey ? 'auth' : 'badRequest', mistakes.map(({ what, fix }) => `${what} ${fix}`).join('\n'));
}

function inspect({ provider: name, id, protocol, options }: Target) {
  const provider: Provider = PROVIDERS[name];
  const { headers, fetch, maxRetries = 2, timeoutMs = 600_000 } = options;
  const label = `${name}/${id}`;
  const mistakes: Mistake[] = [];
  const report = (what: string, fix: string) => mistakes.push({ what: `${label} ${what}`, fix });

  const ownUrl =
    variable(provider.urlVariable) ??
    (typeof provider.url === 'function' ? provider.url(protocol, options) : provider.url);
  const given = options.baseUrl ?? ownUrl;
  const url = parseUrl(given);
  if (given === undefined) report('has no URL.', provider.urlFix ?? 'Pass { baseUrl }.');
  else if (!url)
    report('has a base URL that is no plain http or https URL.', "Write it like 'https://HOST/v1', with no password.");

  const home = provider.imitated === true && url?.origin === parseUrl(ownUrl)?.origin;
  const variables = provider.imitated && !home ? [] : (provider.keyVariables ?? []);
  const apiKey = options.apiKey?.trim() || variables.map(variable).find(Boolean);
  const signed = Object.keys(headers ?? {}).some((header) => KEY_HEADER.test(header));
  const lacksKey = provider.keyVariables !== undefined && !apiKey && !signed;
  if (lacksKey) {
    const foreign = `Pass { apiKey }, any text if none is needed: ${provider.keyVariables?.[0]} goes to no other URL.`;
    report('has no API key.', variables.length > 0 ? `Set ${variables[0]}, or pass { apiKey }.` : foreign);
  }
  if (apiKey && !HEADER_VALUE.test(apiKey))
    report('has an API key with characters that no key has.', 'Copy the key again.');
  if (Object.entries(headers ?? {}).some(([key, value]) => !HEADER_NAME.test(key) || !HEADER_VALUE.test(value))) {
    report('has a header that HTTP does not allow.', 'Keep line breaks and non-Latin letters out of { headers }.');
  }
  if (!id) report('has no model id.', `Name a model, as in '${name}/MODEL'.`);
  if (!Number.isInteger(maxRetries) || maxRetries < 0)
    report(`has maxRetries ${maxRetries}.`, 'Use a whole number from 0.');
  if (!(timeoutMs > 0)) report(`has timeoutMs ${timeoutMs}.`, 'Use a number of milliseconds above 0.');

  if (url?.pathname === '/' && provider.path) url.pathname = provider.path;
  // Anthropic's SDK adds the /v1 itself.
  if (url && protocol === 'anthropic') url.pathname = url.pathname.replace(/\/v1\/?$/, '');
  const limits = { maxRetries, timeoutMs: Math.min(timeoutMs, LONGEST_TIMER) };
  const endpoint: Endpoint = { label, protocol, baseUrl: url?.href ?? '', home, apiKey, headers, fetch, ...limits };
  return { endpoint, mistakes, lacksKey };
}

function variable(name: string | undefined): string | undefined {
  return (name && process.env[name]?.trim()) || undefined;
}

function parseUrl(text: string | undefined): URL | undefined {
  const url = text !== undefined && URL.canParse(text) ? new URL(text) : undefined;
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : undefined;
}
