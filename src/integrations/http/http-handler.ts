import type { HeddleApp } from '../../app/heddle-app';
import { invalidOption } from '../../errors/invalid-option';
import { isObject } from '../../schema/values';
import { authenticator } from './authenticate';
import { CHAT_ROUTES } from './chat/chat-routes';
import { Gateway } from './gateway';
import { badRequest, errorResponse, toHttpError } from './http-error';
import { OPENAPI_ROUTE } from './openapi';
import type { HttpHandler, HttpOptions } from './options';
import { readJson } from './read-json';
import { findRoute } from './route';
import { RETRY_ROUTE, RUN_ROUTES } from './run-routes';

/** Serves the listed agents to authenticated users, as a function from `Request` to `Response`. */
export function httpHandler(app: HeddleApp, options: HttpOptions): HttpHandler {
  return createHandler(app, options, false);
}

/**
 * For the inspector, and not exported from the package. Whoever authenticates reaches every user's runs and sessions,
 * gets every event whole and errors with their stacks, and can POST to /runs/:id/retry.
 */
export function trustedHandler(app: HeddleApp, options: HttpOptions): HttpHandler {
  return createHandler(app, options, true);
}

function createHandler(app: HeddleApp, options: HttpOptions, trusted: boolean): HttpHandler {
  const identify = authenticator(options?.authenticate, 'httpHandler');
  if (!Array.isArray(options.agents)) {
    throw invalidOption('httpHandler needs "agents". List the agent classes that clients may run.');
  }
  const gateway = new Gateway(app, options, trusted);
  for (const agent of options.agents) app.runner.expectAgent(agent);
  const routes = [...RUN_ROUTES, ...CHAT_ROUTES, OPENAPI_ROUTE, ...(trusted ? [RETRY_ROUTE] : [])];
  const base = `/${options.basePath ?? ''}/`.replace(/\/+/g, '/');

  return async (request) => {
    try {
      const caller = await identify(request);
      const { pathname } = new URL(request.url);
      const path = pathname.startsWith(base) ? pathname.slice(base.length - 1) : '';
      const { route, params } = findRoute(routes, request.method, path);
      const body = (route.method === 'POST' ? await readJson(request, gateway.limits) : undefined) ?? {};
      if (!isObject(body)) throw badRequest('The body must be a JSON object.');
      await app.runner.host?.ready();
      app.runner.assertOpen();
      return await route.handle({ gateway, request, caller, params, body });
    } catch (error) {
      return errorResponse(toHttpError(error, gateway.report));
    }
  };
}
