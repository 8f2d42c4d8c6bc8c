import type { AgentCard } from '@a2a-js/sdk';
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';
import { HeddleError } from '../../errors/heddle-error';
import { toError } from '../../errors/to-error';
import { credentialsOf, redact } from '../../providers/http/redact';
import type { RuntimeTool } from '../../runtime/agent-definition';
import { tool } from '../../runtime/tool';
import type { JsonSchema } from '../../schema/schema';
import { toolNames } from '../../tools/tool-name';
import type { A2aAgentOptions, Headers } from './a2a-agent';
import { INPUT_SCHEMA } from './card';
import { delegate } from './delegate';

const CARD_TIMEOUT_MS = 30_000;
const TEXT_INPUT = { type: 'object', properties: { input: { type: 'string' } }, required: ['input'] };

/** Reads a remote agent's card, and makes the tool that calls it. */
export async function remoteTool(options: A2aAgentOptions): Promise<RuntimeTool> {
  const { url: _, headers, name, description, ...settings } = options;
  const card = await readCard(options);
  const transports = [new JsonRpcTransportFactory({ fetchImpl: post }), new RestTransportFactory({ fetchImpl: post })];
  const client = await new ClientFactory({ transports }).createFromAgentCard(card);
  const schema = card.capabilities?.extensions?.find(({ uri }) => uri === INPUT_SCHEMA)?.params?.schema as
    JsonSchema | undefined;
  const direct = schema?.type === 'object';
  const skills = (card.skills ?? []).filter((skill) => skill.description !== card.description);
  return tool({
    ...settings,
    name: name ?? toolNames([card.name])[0],
    description:
      description ?? [card.description, ...skills.map((skill) => `- ${skill.name}: ${skill.description}`)].join('\n'),
    parameters: direct ? schema : TEXT_INPUT,
    // It starts again after a pause, and each message that it sends is a step of its own.
    idempotent: true,
    execute: async (args, ctx) => {
      const serviceParameters = { ...(typeof headers === 'function' ? await headers(ctx) : headers) };
      return delegate({ client, serviceParameters, name: name ?? card.name }, direct ? args : args.input, ctx);
    },
  });
}

/** The SDK puts a refusal's body in its error, which the model and the journal get. */
const post: typeof fetch = async (url, init) => {
  const response = await fetch(url, { ...init, redirect: 'error' });
  if (response.ok || !response.body) return response;
  const { accept: _, 'content-type': __, ...sent } = Object.fromEntries(new globalThis.Headers(init?.headers));
  return new Response(redact(await response.text(), credentialsOf(response.url, sent)), response);
};

/** The card says where requests go, so it must not be able to send the credentials somewhere else. */
async function readCard(options: A2aAgentOptions): Promise<AgentCard> {
  const { headers } = options;
  const fixed = typeof headers === 'object' ? headers : {};
  const { origin, pathname, search } = new URL(options.url);
  const fetchImpl: typeof fetch = (url, init) =>
    fetch(url, {
      headers: { ...(init?.headers as Headers), ...fixed },
      redirect: headers ? 'error' : 'follow',
      signal: AbortSignal.timeout(CARD_TIMEOUT_MS),
    });
  const path = pathname.endsWith('.json') ? origin + pathname + search : undefined;
  const card = await new DefaultAgentCardResolver({ fetchImpl })
    .resolve(origin + pathname.replace(/\/?$/, '/'), path)
    .catch((cause) => {
      const reason = redact(toError(cause).message, credentialsOf(options.url, fixed));
      throw new HeddleError('A2A_CARD', `Could not read the agent card at ${origin}${pathname} (${reason}).`);
    });
  if (!Array.isArray(card?.supportedInterfaces))
    throw new HeddleError('A2A_CARD', `${origin}${pathname} has no card for A2A 1.0.`);
  const supportedInterfaces = card.supportedInterfaces.filter(({ url }) => !headers || new URL(url).origin === origin);
  if (supportedInterfaces.length > 0) return { ...card, supportedInterfaces };
  const named = card.supportedInterfaces.map(({ url }) => url).join(', ');
  throw new HeddleError(
    'A2A_CARD',
    `The card at ${origin} sends requests to ${named}, which must not get your "headers". ` +
      'Use that origin in "url" if you trust it.',
  );
}
