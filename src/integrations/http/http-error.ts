import { HeddleError } from '../../errors/heddle-error';
import { toError } from '../../errors/to-error';
import { toJson } from '../../tools/render-result';

/** A refusal whose message is written for the client. No other error's text leaves the server. */
export class HttpError extends HeddleError {
  constructor(
    readonly status: number,
    code: string,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(code, message);
  }
}

export function badRequest(message: string): HttpError {
  return new HttpError(400, 'BAD_REQUEST', message);
}

/** The same for a run that is someone else's, so that ids cannot be probed. */
export function noSuchRun(): HttpError {
  return new HttpError(404, 'RUN_NOT_FOUND', 'You have no run with this id.');
}

export function notPending(): HttpError {
  return new HttpError(409, 'NOT_PENDING', 'The run is not waiting for this: it was answered, expired or never asked.');
}

/** What the client may be told of an error. One that it did not cause goes to `report`. */
export function toHttpError(thrown: unknown, report: (error: Error) => void): HttpError {
  if (thrown instanceof HttpError) return thrown;
  const code = thrown instanceof HeddleError ? thrown.code : undefined;
  if (code === 'RUN_NOT_FOUND') return noSuchRun();
  if (code === 'NOT_PENDING') return notPending();
  if (code === 'CLOSED') return new HttpError(503, code, 'The server is shutting down.', { 'retry-after': '1' });
  report(toError(thrown));
  return new HttpError(500, 'INTERNAL', 'The server could not complete the request.');
}

export function jsonResponse(value: unknown, status = 200, headers: Record<string, string> = {}): Response {
  return new Response(JSON.stringify(value, toJson), {
    status,
    headers: {
      'content-type': 'application/json',
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      ...headers,
    },
  });
}

export function errorResponse({ status, code, message, headers }: HttpError): Response {
  return jsonResponse({ error: { code, message } }, status, headers);
}
