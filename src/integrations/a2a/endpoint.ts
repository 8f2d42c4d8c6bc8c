import {
  A2A_PROTOCOL_VERSION,
  A2A_VERSION_HEADER,
  AGENT_CARD_PATH,
  AgentCard,
  formatSSEErrorEvent,
  formatSSEEvent,
} from '@a2a-js/sdk';
import {
  A2AError,
  RequestMalformedError,
  toJsonRpcError,
  UnsupportedOperationError,
  VersionNotSupportedError,
} from '@a2a-js/sdk/errors';
import { JsonRpcTransportHandler, ServerCallContext } from '@a2a-js/sdk/server';
import type { HeddleApp } from '../../app/heddle-app';
import { isObject } from '../../schema/values';
import type { Caller } from '../http/authenticate';
import { badRequest, HttpError, jsonResponse, toHttpError } from '../http/http-error';
import type { HttpHandler } from '../http/options';
import { readJson } from '../http/read-json';
import { Desk } from '../serving/desk';
import { rpcRefusal } from '../serving/rpc-refusal';
import type { A2aOptions } from './a2a-handler';
import { cardFor } from './card';
import { methodsOf } from './methods';
import { Tasks } from './tasks';

const HEARTBEAT_MS = 15_000;

/** The JSON-RPC endpoint and the card. */
export function endpoint(
  app: HeddleApp,
  options: A2aOptions,
  identify: (request: Request) => Promise<Caller>,
): HttpHandler {
  const desk = new Desk(app, options);

  const explain = (thrown: unknown): A2AError | HttpError => {
    if (thrown instanceof A2AError) return thrown;
    const error = toHttpError(thrown, desk.report);
    if (error.status === 400) return new RequestMalformedError(error.message);
    return error.status === 409 ? new UnsupportedOperationError(error.message) : error;
  };

  return async (request) => {
    let id: unknown = null;
    try {
      const agent = app.runner.environment.agent(options.agent);
      const { origin, pathname } = new URL(request.url);
      const card = () => cardFor(agent, options.url ?? origin + pathname.replace(AGENT_CARD_PATH, ''), options.card);
      if (request.method === 'GET' && pathname.endsWith(`/${AGENT_CARD_PATH}`))
        return jsonResponse(AgentCard.toJSON(card()));
      const caller = await identify(request);
      if (request.method !== 'POST') {
        throw new HttpError(405, 'METHOD_NOT_ALLOWED', 'Send JSON-RPC by POST.', { allow: 'POST' });
      }
      const body = await readJson(request, desk.limits);
      if (!isObject(body)) throw badRequest('The body must be one JSON-RPC request.');
      id = body.id ?? null;
      if ((request.headers.get(A2A_VERSION_HEADER) ?? A2A_PROTOCOL_VERSION) !== A2A_PROTOCOL_VERSION) {
        throw new VersionNotSupportedError(`This agent speaks A2A ${A2A_PROTOCOL_VERSION}.`);
      }
      app.runner.assertOpen();

      let failure: { error: unknown } | undefined;
      const methods = methodsOf(new Tasks(desk, agent, caller), card, request.signal, (error) => {
        failure = { error };
        throw error;
      });
      const reply = await new JsonRpcTransportHandler(methods).handle(body, new ServerCallContext());
      if (failure) throw failure.error;
      if (!(Symbol.asyncIterator in reply)) return jsonResponse(reply);
      return await eventStream(reply, (thrown) => ({ jsonrpc: '2.0', id, error: toJsonRpcError(explain(thrown)) }));
    } catch (thrown) {
      const error = explain(thrown);
      return error instanceof HttpError
        ? rpcRefusal(error)
        : jsonResponse({ jsonrpc: '2.0', id, error: toJsonRpcError(error) });
    }
  };
}

/** Reads only as fast as the client does. A failure before the first event is thrown, to become a plain reply. */
async function eventStream(
  events: AsyncGenerator<unknown, void>,
  describe: (error: unknown) => object,
): Promise<Response> {
  const first = await events.next();
  let heartbeat: NodeJS.Timeout;
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      controller.enqueue(Buffer.from(formatSSEEvent(first.value)));
      heartbeat = setInterval(
        () => controller.desiredSize! > 0 && controller.enqueue(Buffer.from(':\n\n')),
        HEARTBEAT_MS,
      ).unref();
    },
    async pull(controller) {
      const text = await events.next().then(
        ({ done, value }) => (done ? undefined : formatSSEEvent(value)),
        (error) => formatSSEErrorEvent(describe(error)),
      );
      if (text !== undefined) return controller.enqueue(Buffer.from(text));
      clearInterval(heartbeat);
      controller.close();
    },
    cancel() {
      clearInterval(heartbeat);
      events.return().catch(() => {});
    },
  });
  return new Response(body, {
    headers: { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' },
  });
}
