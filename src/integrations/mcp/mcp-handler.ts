import type { HeddleApp } from '../../app/heddle-app';
import { lazy } from '../../providers/lazy';
import { authenticator, type Caller } from '../http/authenticate';
import { toHttpError } from '../http/http-error';
import type { HttpHandler } from '../http/options';
import { readJson } from '../http/read-json';
import { Desk, type ServingOptions } from '../serving/desk';
import { rpcRefusal } from '../serving/rpc-refusal';
import type { McpServerOptions } from './publish';
import { loadServerSdk, serverFactory } from './server-factory';
import { Sessions } from './sessions';

export interface McpHttpOptions extends McpServerOptions, ServingOptions {
  /** The host names of the web pages that may call. By default only this machine's. */
  readonly allowedOrigins?: readonly string[];
  /** With `false` any process can serve any request, but 2025 clients can neither approve nor cancel. */
  readonly sessions?: boolean;
}

/** Serves the listed tools and agents over Streamable HTTP, as a function from `Request` to `Response`. */
export async function mcpHandler(app: HeddleApp, options: McpHttpOptions): Promise<HttpHandler> {
  const identify = authenticator(options?.authenticate, 'mcpHandler');
  const sdk = await loadServerSdk();
  const desk = new Desk(app, options);
  const open = lazy(async () => {
    const factory = await serverFactory(
      desk,
      options,
      'mcpHandler',
      ({ http }) => http!.authInfo!.extra!.caller as Caller,
    );
    const sessions = options.sessions === false ? undefined : new Sessions(factory);
    return { stateless: sdk.createMcpHandler(factory), sessions };
  });
  // Nest may not have constructed the providers of the tools yet.
  await (app.runner.host ? app.runner.host.whenAssembled(open) : open());
  const origins = [...(options.allowedOrigins ?? sdk.localhostAllowedOrigins())];

  return async (request) => {
    try {
      const refusal = sdk.originValidationResponse(request, origins);
      if (refusal) return refusal;
      const caller = await identify(request);
      // The server has nothing to say unasked, and an open stream would keep the process from closing.
      if (request.method !== 'POST' && request.method !== 'DELETE')
        return new Response(null, { status: 405, headers: { allow: 'POST, DELETE' } });
      const parsedBody = request.method === 'POST' ? ((await readJson(request, desk.limits)) ?? {}) : undefined;
      app.runner.assertOpen();
      await app.runner.host?.ready();
      const { stateless, sessions } = await open();
      const given = { parsedBody, authInfo: { token: '', clientId: caller.user, scopes: [], extra: { caller } } };
      if (sessions && (await sdk.isLegacyRequest(request, parsedBody)))
        return await sessions.handle(request, caller.user, given);
      return await stateless.fetch(request, given);
    } catch (error) {
      return rpcRefusal(toHttpError(error, desk.report));
    }
  };
}
