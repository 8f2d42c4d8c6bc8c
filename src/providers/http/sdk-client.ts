import { type Endpoint, LONGEST_TIMER } from '../endpoint';
import type { Outgoing } from './transport';

/** Carries out one request that the SDK has prepared. */
export type Send = (url: string, request: Outgoing) => Promise<Response>;

/** Posts JSON text through an official SDK, which adds its URL, credentials and headers. */
export type SdkPost = (path: string, body: string, send: Send) => Promise<unknown>;

const JSON_BODY = { 'content-type': 'application/json' };

/** Loads the SDK for an endpoint. Every setting is explicit, because each SDK fills a gap from the environment. */
export async function loadSdk(endpoint: Endpoint): Promise<SdkPost> {
  const { apiKey, baseUrl: baseURL, home } = endpoint;
  const options = {
    baseURL,
    // The SDKs insist on a key, even for a server that needs none.
    apiKey: apiKey ?? 'none',
    defaultHeaders: {
      ...(!apiKey && { authorization: null }),
      'x-stainless-timeout': null,
      ...lowerCased(endpoint.headers),
    },
    maxRetries: 0,
    // The SDK's timer would cover the whole of `send`, which has its own that a live stream keeps resetting.
    timeout: LONGEST_TIMER,
    fetch: (url: unknown, init: unknown) => {
      const { send, headers, body } = init as Outgoing & { send: Send };
      return send(String(url), { headers, body });
    },
  };
  let client: { post(path: string, options: object): { asResponse(): Promise<unknown> } };
  if (endpoint.protocol === 'anthropic') {
    const { BaseAnthropic } = await import('@anthropic-ai/sdk/client');
    client = hiding(home ? [] : ['ANTHROPIC_CUSTOM_HEADERS'], () => new BaseAnthropic(options));
  } else {
    const { OpenAI } = await import('openai/client');
    const foreign = home ? [] : ['OPENAI_CUSTOM_HEADERS', 'OPENAI_ORG_ID', 'OPENAI_PROJECT_ID'];
    client = hiding(foreign, () => new OpenAI({ ...options, adminAPIKey: null }));
  }
  return (path, body, send) => client.post(path, { body, headers: JSON_BODY, fetchOptions: { send } }).asResponse();
}

function lowerCased(headers: Endpoint['headers'] = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

/** The constructors read custom headers from the environment, and no option turns that off. */
function hiding<T>(names: readonly string[], construct: () => T): T {
  const hidden = names.filter((name) => name in process.env).map((name) => [name, process.env[name]] as const);
  for (const [name] of hidden) delete process.env[name];
  try {
    return construct();
  } finally {
    for (const [name, value] of hidden) process.env[name] = value;
  }
}
