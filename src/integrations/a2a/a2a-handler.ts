import type { HeddleApp } from '../../app/heddle-app';
import { invalidOption } from '../../errors/invalid-option';
import type { Class } from '../../schema/schema';
import { authenticator } from '../http/authenticate';
import type { HttpHandler } from '../http/options';
import type { ServingOptions } from '../serving/desk';
import { loadPeer } from '../sql/load-peer';

export interface A2aOptions extends ServingOptions {
  readonly agent: Class;
  /** The handler's public address, for the card. By default it is taken from the request. */
  readonly url?: string;
  /** Fields of the card, as JSON, in place of those that come from the agent. */
  readonly card?: Readonly<Record<string, unknown>>;
}

/** Serves an agent over A2A's JSON-RPC binding, as a function from `Request` to `Response`. Its card is public. */
export async function a2aHandler(app: HeddleApp, options: A2aOptions): Promise<HttpHandler> {
  const identify = authenticator(options?.authenticate, 'a2aHandler');
  if (!options.agent) throw invalidOption('a2aHandler needs "agent". Pass the class of the agent to publish.');
  app.agent(options.agent);
  const { endpoint } = await loadPeer('a2aHandler', '@a2a-js/sdk', () => import('./endpoint'));
  return endpoint(app, options, identify);
}
