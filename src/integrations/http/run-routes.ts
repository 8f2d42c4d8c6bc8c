import { checkSessionId } from './client-session';
import { badRequest, jsonResponse } from './http-error';
import type { Call, Route } from './route';
import { dataLine, type Source, type StreamFormat, streamTape } from './stream-tape';
import type { Ending } from './tape';

export const RUN_ROUTES: readonly Route[] = [
  { method: 'POST', path: '/agents/*/runs', handle: start },
  { method: 'GET', path: '/runs/*', handle: status },
  { method: 'GET', path: '/runs/*/events', handle: events },
  { method: 'POST', path: '/runs/*/answers', handle: answer },
  { method: 'POST', path: '/runs/*/cancel', handle: cancel },
];

/** It starts code again that is not idempotent, which is an operator's decision. */
export const RETRY_ROUTE: Route = {
  method: 'POST',
  path: '/runs/*/retry',
  async handle(call) {
    const { gateway, caller, params } = call;
    return respond(call, await gateway.retry(caller, await gateway.find(caller, params[0])));
  },
};

async function start(call: Call): Promise<Response> {
  const { gateway, caller, params, body } = call;
  const agent = gateway.agent(params[0]);
  allowOnly(body, ['input', 'sessionId']);
  const session = body.sessionId === undefined ? undefined : checkSessionId(body.sessionId, 'sessionId');
  return respond(call, await gateway.start(caller, agent, body.input, session));
}

async function status({ gateway, caller, params }: Call): Promise<Response> {
  return jsonResponse(gateway.describe(await gateway.find(caller, params[0])));
}

async function events({ gateway, caller, params, request }: Call): Promise<Response> {
  const lastId = request.headers.get('last-event-id') || new URL(request.url).searchParams.get('after') || '0';
  if (!/^\d{1,16}(\.|$)/.test(lastId)) throw badRequest('Last-Event-ID must be the id of an event.');
  const source = gateway.follow(await gateway.find(caller, params[0]), parseInt(lastId, 10));
  const { ending, tape, after } = source;
  // EventSource connects again whenever a stream ends, until it gets a 204.
  const seenAll = ending && lastId === endingId(ending, Math.max(after, tape?.lastId ?? 0));
  return seenAll ? new Response(null, { status: 204 }) : streamTape(source, eventFormat(source.runId));
}

async function answer(call: Call): Promise<Response> {
  const { gateway, caller, params, body } = call;
  const run = await gateway.find(caller, params[0]);
  allowOnly(body, ['pendingId', 'answer']);
  if (typeof body.pendingId !== 'string') throw badRequest('"pendingId" must be the id of a pending item.');
  return respond(call, await gateway.answer(caller, run, body.pendingId, body.answer));
}

async function cancel(call: Call): Promise<Response> {
  await call.gateway.cancel(await call.gateway.find(call.caller, call.params[0]));
  return status(call);
}

/** The events for a client that accepts them, and otherwise the run as it stands. */
async function respond({ gateway, caller, request }: Call, source: Source): Promise<Response> {
  if (request.headers.get('accept')?.includes('text/event-stream'))
    return streamTape(source, eventFormat(source.runId));
  return jsonResponse(gateway.describe(await gateway.find(caller, source.runId)), 202);
}

/** A misspelt `sessionId` would otherwise lose the conversation without a word. */
function allowOnly(body: object, fields: readonly string[]): void {
  const extra = Object.keys(body).find((key) => !fields.includes(key));
  if (extra === undefined) return;
  throw badRequest(`The body has an unknown field ${JSON.stringify(extra.slice(0, 50))}. Use ${fields.join(' and ')}.`);
}

function eventFormat(runId: string): StreamFormat {
  return {
    open: () => ':\n\n',
    frame: ({ id, json }) => `id: ${id}\ndata: ${json}\n\n`,
    gap: () => dataLine({ type: 'gap', runId }),
    close(ending, lastId) {
      if (ending.status === 'unknown') return dataLine({ type: 'error', runId, error: ending.error });
      return `id: ${endingId(ending, lastId)}\n${dataLine({ type: 'outcome', runId, ...ending })}`;
    },
  };
}

/** Differs for each rest of a run, even where this process saw no event in between. */
function endingId(ending: Ending, lastId: number): string {
  const pending = ending.status === 'waiting' ? `.${ending.pending.length}.${ending.pending.at(-1)?.id}` : '';
  return `${lastId}.${ending.status}${pending}`;
}
