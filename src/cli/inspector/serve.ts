import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { HeddleApp } from '../../app/heddle-app';
import { HeddleError } from '../../errors/heddle-error';
import { toError } from '../../errors/to-error';
import { nodeListener } from '../../integrations/http/node-listener';
import { inspectorApi } from './api';
import { readAssets } from './assets';
import { checkSource, checkToken, SECURITY_HEADERS } from './guard';

const HOST = '127.0.0.1';
const USUAL_PORT = 4141;

export interface Inspector {
  /** The token is in the fragment, which a browser sends nowhere. */
  readonly url: string;
  close(): Promise<void>;
}

/** Serves the page and its API on loopback. Runs that the page starts belong to `user`. */
export async function serveInspector(app: HeddleApp, options: { port?: number; user: string }): Promise<Inspector> {
  const token = randomBytes(24).toString('base64url');
  const assets = await readAssets();
  const api = inspectorApi(app, options.user);
  const listener = nodeListener(async (request) => {
    checkSource(request);
    const asset = request.method === 'GET' ? assets.get(new URL(request.url).pathname) : undefined;
    if (asset) return asset();
    checkToken(request, token);
    return api(request);
  });
  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) response.setHeader(name, value);
    void listener(request, response);
  });

  if (options.port === undefined) await listen(server, USUAL_PORT).catch(() => listen(server, 0));
  else await listen(server, options.port);
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/#token=${token}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function listen(server: Server, port: number): Promise<void> {
  try {
    await once(server.listen(port, HOST), 'listening');
  } catch (cause) {
    const message = `The inspector cannot use port ${port}: ${toError(cause).message}. Pass another with --port.`;
    throw new HeddleError('PORT', message, { cause });
  }
}
