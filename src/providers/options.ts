import type { Capabilities } from '../llm/model';

/** How to reach a provider. */
export interface ConnectionOptions {
  /** By default the provider's own environment variable. */
  readonly apiKey?: string;
  readonly baseUrl?: string;
  /** Sent with every request. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Further attempts after a transient failure, 2 by default. */
  readonly maxRetries?: number;
  /** The longest wait for a whole reply, or for the next event of a streamed one. Ten minutes by default. */
  readonly timeoutMs?: number;
}

/** What every model factory takes. */
export interface ModelOptions extends ConnectionOptions {
  /** Corrects what Heddle assumes from the model's id. */
  readonly capabilities?: Capabilities;
  readonly contextLength?: number;
  /** Forces the wire mode. By default a reply is streamed when someone is listening. */
  readonly streaming?: boolean;
}

/** For providers that serve both of OpenAI's protocols. */
export interface OpenAIOptions extends ModelOptions {
  readonly api?: 'responses' | 'chat';
}

export interface BedrockOptions extends OpenAIOptions {
  /** By default AWS_REGION, then AWS_DEFAULT_REGION. */
  readonly region?: string;
}
