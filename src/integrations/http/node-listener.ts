import type { IncomingMessage, ServerResponse } from 'node:http';
import { badRequest, errorResponse, toHttpError } from './http-error';
import { type HttpHandler, logError } from './options';

const sources = new WeakMap<Request, IncomingMessage>();

/** The Node or Express request behind one that came through `nodeListener`, with whatever middleware put on it. */
export function nodeRequest<Source = IncomingMessage>(request: Request): Source | undefined {
  return sources.get(request) as Source | undefined;
}

/** Adapts a handler to node:http, Express and Nest. It works with or without a body parser before it. */
export function nodeListener(handler: HttpHandler): (req: IncomingMessage, res: ServerResponse) => Promise<void> {
  return async (req, res) => {
    const gone = new AbortController();
    res.once('close', () => res.writableFinished || gone.abort());
    if (res.destroyed) return;
    let response: Response;
    try {
      response = await handler(toRequest(req, gone.signal));
    } catch (error) {
      response = errorResponse(toHttpError(error, logError));
    }
    // The rest of a refused body is thrown away, or the client might never get to read the refusal.
    req.resume();
    await send(response, res, gone.signal).catch(() => res.destroy());
  };
}

function toRequest(req: IncomingMessage, signal: AbortSignal): Request {
  try {
    const { method = 'GET', url: target = '/' } = req;
    const url = new URL(target.startsWith('/') ? `http://localhost${target}` : target);
    if ('encrypted' in req.socket) url.protocol = 'https:';
    // The setter takes a host and nothing more, so the header cannot change the path.
    url.host = req.headers.host ?? url.host;
    const headers = Object.entries(req.headers)
      .filter(([name]) => !name.startsWith(':'))
      .flatMap(([name, values = []]) => [values].flat().map((value): [string, string] => [name, value]));
    const body = method === 'GET' || method === 'HEAD' ? undefined : bodyOf(req);
    const request = new Request(url, { method, headers, body, signal, duplex: 'half' });
    sources.set(request, req);
    return request;
  } catch {
    throw badRequest('The method, address or headers of the request are not valid.');
  }
}

function bodyOf(req: IncomingMessage & { body?: unknown }): ReadableStream<Uint8Array> {
  let chunks: AsyncIterator<Uint8Array> | Iterator<Uint8Array> | undefined;
  return new ReadableStream(
    {
      async pull(controller) {
        chunks ??= req.readableEnded ? parsedBody(req.body) : req.iterator({ destroyOnReturn: false });
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: async () => void (await chunks?.return?.()),
    },
    { highWaterMark: 0 },
  );
}

/** A parser has drained the request, and left what it read. */
function* parsedBody(body: unknown): Iterator<Uint8Array> {
  if (Buffer.isBuffer(body)) yield body;
  else if (body !== undefined) yield Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
}

async function send(response: Response, res: ServerResponse, gone: AbortSignal): Promise<void> {
  res.statusCode = response.status;
  for (const [name, value] of response.headers) res.appendHeader(name, value);
  const reader = response.body?.getReader();
  if (!reader) return void res.end();
  if (gone.aborted) return reader.cancel();
  if (response.headers.get('content-type')?.startsWith('text/event-stream')) res.flushHeaders();

  let drained = (): void => {};
  res.on('drain', () => drained());
  gone.addEventListener('abort', () => {
    reader.cancel().catch(() => {});
    drained();
  });
  for (let chunk = await reader.read(); !chunk.done && !gone.aborted; chunk = await reader.read()) {
    if (!res.write(chunk.value)) await new Promise<void>((resolve) => (drained = resolve));
  }
  res.end();
}
