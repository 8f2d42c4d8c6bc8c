import { StringDecoder } from 'node:string_decoder';
import type { Endpoint } from '../endpoint';
import { onAbort } from '../on-abort';
import { fields, parseJson, text } from '../wire/json';
import { Failure, failureOf } from './failure';
import type { ReplyBody } from './reply-body';
import { type Outgoing, post, type Receiver } from './transport';

const MAX_BYTES = 256 * 2 ** 20;
const MAX_ERROR_LENGTH = 65_536;
// After a stream's last event, a response that ends within this time leaves its connection fit for reuse.
const LINGER_MS = 100;

/** One request and its response, within the limits of time and size. Rejects with a Failure, or the signal's reason. */
export function exchange(endpoint: Endpoint, url: string, request: Outgoing, body: ReplyBody, signal?: AbortSignal) {
  return new Promise<void>((resolve, reject) => {
    signal?.throwIfAborted();
    const decoder = new StringDecoder();
    let status = 0;
    let header: (name: string) => string | undefined;
    let refusal = '';
    let size = 0;
    let settled = false;
    let cancel = (): void => {};

    const settle = (outcome: () => void): void => {
      if (settled) return;
      settled = true;
      clearTimeout(timer);
      unwatch();
      try {
        outcome();
        resolve();
      } catch (error) {
        reject(error);
      }
    };
    const stop = (error?: unknown): void => {
      settle(() => {
        if (!body.finished) throw status >= 300 && !signal?.aborted ? refused() : error;
      });
      cancel();
    };
    const refused = () => failureOf(parseJson(refusal) ?? refusal, status, header);
    const unwatch = onAbort(signal, () => stop(signal?.reason));
    let timer = setTimeout(() => {
      stop(
        new Failure('timeout', `made no progress for ${endpoint.timeoutMs} ms. Raise timeoutMs if it needs longer.`),
      );
    }, endpoint.timeoutMs);

    const take = (bytes: Uint8Array): void => {
      size += bytes.length;
      if (size > MAX_BYTES) throw new Failure('badResponse', 'sent a reply of more than 256 MiB.', { final: true });
      if (status >= 300) {
        refusal += decoder.write(bytes);
        if (refusal.length > MAX_ERROR_LENGTH) stop();
      } else if (body.write(decoder.write(bytes)) && !settled) {
        if (!body.finished) return void timer.refresh();
        clearTimeout(timer);
        timer = setTimeout(stop, LINGER_MS);
      }
    };
    const receiver: Receiver = {
      head(code, find) {
        status = code;
        header = find;
      },
      data(bytes) {
        try {
          if (!settled && !body.finished) take(bytes);
        } catch (error) {
          stop(error);
        }
      },
      end: () =>
        settle(() => {
          if (status >= 300) throw refused();
          body.end();
        }),
      fail: (error) =>
        stop(new Failure('network', `lost or never made its connection to ${new URL(url).origin}: ${describe(error)}`)),
    };
    try {
      cancel = post(url, request, receiver, endpoint.fetch);
    } catch (error) {
      receiver.fail(error);
    }
  });
}

function describe(error: unknown): string {
  const { message, code } = fields(fields(error).cause ?? error);
  return text(message) || text(code) || String(error);
}
