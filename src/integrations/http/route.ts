import { unescape } from 'node:querystring';
import type { Caller } from './authenticate';
import type { Gateway } from './gateway';
import { HttpError } from './http-error';

/** A request that has been authenticated and read. */
export interface Call {
  readonly gateway: Gateway;
  readonly request: Request;
  readonly caller: Caller;
  /** What stood in the place of each `*`, decoded. */
  readonly params: readonly string[];
  /** Empty for a GET. */
  readonly body: Record<string, unknown>;
}

export interface Route {
  readonly method: 'GET' | 'POST';
  /** With `*` for any one segment. */
  readonly path: string;
  handle(call: Call): Response | Promise<Response>;
}

/** Throws a 404 or a 405. */
export function findRoute(routes: readonly Route[], method: string, path: string): { route: Route; params: string[] } {
  const segments = path.split('/');
  for (const route of routes) {
    const pattern = route.path.split('/');
    const fits = pattern.length === segments.length && pattern.every((part, at) => [segments[at], '*'].includes(part));
    if (!fits) continue;
    if (route.method !== method) {
      throw new HttpError(405, 'METHOD_NOT_ALLOWED', `Use ${route.method} here.`, { allow: route.method });
    }
    return { route, params: segments.filter((_, at) => pattern[at] === '*').map((part) => unescape(part)) };
  }
  const message = 'No such route. /openapi.json lists them; a handler that is mounted under a path may need basePath.';
  throw new HttpError(404, 'NOT_FOUND', message);
}
