import { ModelError } from '../../llm/model-error';
import { type Endpoint, endpointOf, type Target } from '../endpoint';
import { onAbort } from '../on-abort';
import { exchange } from './exchange';
import { Failure } from './failure';
import { credentialsOf, redact } from './redact';
import { type Reader, ReplyBody } from './reply-body';
import { loadSdk, type SdkPost } from './sdk-client';

const LONGEST_RETRY_AFTER = 60_000;
const MAX_MESSAGE_LENGTH = 2000;

interface Call<Result, Own extends Reader<Result>> {
  readonly path: string;
  readonly body: string;
  readonly signal?: AbortSignal;
  /** A fresh reader for each attempt. */
  reader(): Own;
  /** Gets the reader of each attempt that fails. */
  failed?(reader: Own): void;
  /** Whether part of the reply has been handed on, so that another attempt would repeat it. */
  started?(): boolean;
}

/** Requests to one endpoint. This is the only layer that retries. */
export class Connection {
  // Truly private, so that logging a model shows no key.
  readonly #endpoint: Endpoint;
  readonly #post: SdkPost;

  private constructor(endpoint: Endpoint, post: SdkPost) {
    this.#endpoint = endpoint;
    this.#post = post;
  }

  static async open(target: Target): Promise<Connection> {
    const endpoint = endpointOf(target);
    return new Connection(endpoint, await loadSdk(endpoint));
  }

  async call<Result, Own extends Reader<Result>>(call: Call<Result, Own & Reader<Result>>): Promise<Result> {
    for (let retries = 0; ; retries++) {
      const reader = call.reader();
      try {
        return await this.attempt(call, reader);
      } catch (thrown) {
        call.failed?.(reader);
        call.signal?.throwIfAborted();
        if (!(thrown instanceof Failure)) throw thrown;
        const error = this.toError(thrown);
        const { final, retryAfterMs = Math.min(500 * 2 ** retries, 8000) * (1 - Math.random() / 4) } = thrown.details;
        const hopeless = final || !error.retryable || retryAfterMs > LONGEST_RETRY_AFTER;
        if (hopeless || retries >= this.#endpoint.maxRetries || call.started?.()) throw error;
        await pause(retryAfterMs, call.signal);
      }
    }
  }

  private async attempt<Result>(call: Call<Result, Reader<Result>>, reader: Reader<Result>): Promise<Result> {
    let failed: { error: unknown } | undefined;
    // The SDK would rewrap a failure and lose its reason, so failures go round it.
    await this.#post(call.path, call.body, async (url, request) => {
      try {
        await exchange(this.#endpoint, url, request, new ReplyBody(reader), call.signal);
      } catch (error) {
        failed = { error };
      }
      return new Response();
    });
    if (failed) throw failed.error;
    return reader.result();
  }

  /** Servers quote the key that they refuse, so no cause is attached and the message is cleaned. */
  private toError({ reason, message, details }: Failure): ModelError {
    const { label, apiKey = '', headers, baseUrl } = this.#endpoint;
    const clean = redact(message, [apiKey, ...credentialsOf(baseUrl, headers)]);
    return new ModelError(reason, `${label} ${clean.slice(0, MAX_MESSAGE_LENGTH)}`, { status: details.status });
  }
}

/** Ends early on an abort, which the next attempt then reports. */
function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      unwatch();
      resolve();
    };
    const timer = setTimeout(done, ms);
    const unwatch = onAbort(signal, done);
  });
}
