import type { ConnectionOptions } from '../options';

export interface Outgoing {
  readonly headers: Headers;
  readonly body: string;
}

/** Hears one response. Nothing follows `end` or `fail`, and none of these throws. */
export interface Receiver {
  head(status: number, header: (name: string) => string | undefined): void;
  data(bytes: Uint8Array): void;
  end(): void;
  fail(error: unknown): void;
}

/** The part of undici's Dispatcher that fetch itself uses. The number in the key below is this interface's version. */
interface Dispatcher {
  dispatch(options: object, handler: object): boolean;
}

const DISPATCHER = Symbol.for('undici.globalDispatcher.1');
let nativeFetch: unknown;

/**
 * Posts a request, and returns a function that cancels it. Node's fetch spends most of its time on web streams, so
 * while nobody has replaced it the request goes straight to the dispatcher beneath it, which is also where proxies and
 * MockAgent are installed.
 */
export function post(url: string, request: Outgoing, receiver: Receiver, own: ConnectionOptions['fetch']): () => void {
  const dispatcher = (globalThis as { [DISPATCHER]?: Dispatcher })[DISPATCHER];
  if (own || !dispatcher || !isNative(globalThis.fetch))
    return viaFetch(own ?? globalThis.fetch, url, request, receiver);
  return viaDispatcher(dispatcher, url, request, receiver);
}

function isNative(fetch: unknown): boolean {
  if (fetch !== nativeFetch && String(fetch).includes('internal/deps/undici')) nativeFetch = fetch;
  return fetch === nativeFetch;
}

function viaFetch(fetch: NonNullable<ConnectionOptions['fetch']>, url: string, request: Outgoing, receiver: Receiver) {
  const controller = new AbortController();
  const run = async (): Promise<void> => {
    // A redirect would carry headers such as api-key to another host.
    const response = await fetch(url, { ...request, method: 'POST', redirect: 'manual', signal: controller.signal });
    receiver.head(response.status, (name) => response.headers.get(name) ?? undefined);
    for await (const bytes of response.body ?? []) {
      if (controller.signal.aborted) return;
      receiver.data(bytes);
    }
  };
  run().then(
    () => receiver.end(),
    (error) => receiver.fail(error),
  );
  return () => controller.abort();
}

function viaDispatcher(dispatcher: Dispatcher, url: string, { headers, body }: Outgoing, receiver: Receiver) {
  const { origin, pathname, search } = new URL(url);
  let abort: (() => void) | undefined;
  let cancelled = false;
  const sent: Record<string, string> = { 'accept-encoding': 'identity' };
  for (const [name, value] of headers) sent[name] = value;

  dispatcher.dispatch(
    { origin, path: pathname + search, method: 'POST', headers: sent, body, headersTimeout: 0, bodyTimeout: 0 },
    {
      onConnect(abortRequest: () => void) {
        abort = abortRequest;
        if (cancelled) abortRequest();
      },
      onHeaders(status: number, raw: readonly (Buffer | string)[]) {
        if (status >= 200) receiver.head(status, (name) => findHeader(raw, name));
        return true;
      },
      onData(bytes: Uint8Array) {
        receiver.data(bytes);
        return true;
      },
      onComplete: () => receiver.end(),
      onError: (error: unknown) => receiver.fail(error),
    },
  );
  return () => {
    cancelled = true;
    abort?.();
  };
}

function findHeader(raw: readonly (Buffer | string)[], name: string): string | undefined {
  const at = raw.findIndex((item, index) => index % 2 === 0 && String(item).toLowerCase() === name);
  return at < 0 ? undefined : String(raw[at + 1]);
}
