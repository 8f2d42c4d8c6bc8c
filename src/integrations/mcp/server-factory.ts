import type { ClientCapabilities, Server, ServerContext } from '@modelcontextprotocol/server';
import type { Desk, Visitor } from '../serving/desk';
import { loadPeer } from '../sql/load-peer';
import { ANSWER_MS, Calls } from './calls';
import { type McpServerOptions, publish } from './publish';

export const loadServerSdk = (): Promise<typeof import('@modelcontextprotocol/server')> =>
  loadPeer('The MCP server', '@modelcontextprotocol/server', () => import('@modelcontextprotocol/server'));

/** Checks the options, and returns the function that makes an SDK server for one connection or request. */
export async function serverFactory(
  desk: Desk,
  options: McpServerOptions,
  where: 'serveMcpStdio' | 'mcpHandler',
  visitorOf: (context: ServerContext) => Visitor,
): Promise<() => Server> {
  const sdk = await loadServerSdk();
  const all = await publish(desk.app, options, where);
  const tools = [...all.values()].map(({ listing }) => listing);
  const calls = new Calls(desk, where === 'serveMcpStdio');
  const { name = 'heddle', version = '1.0.0', instructions } = options;
  const inputRequired = { maxRounds: 1000, roundTimeoutMs: ANSWER_MS };

  return () => {
    // The high-level McpServer would validate arguments itself, by other rules than a model's calls meet.
    const server = new sdk.Server({ name, version }, { capabilities: { tools: {} }, instructions, inputRequired });
    server.setRequestHandler('tools/list', () => ({ tools }));
    server.setRequestHandler('tools/call', ({ params }, context) => {
      const published = all.get(params.name);
      if (!published)
        throw new sdk.ProtocolError(
          sdk.INVALID_PARAMS,
          `There is no tool named ${JSON.stringify(params.name.slice(0, 100))}.`,
        );
      const request = context.mcpReq;
      const declared = (request.envelope as Record<string, ClientCapabilities> | undefined)?.[
        sdk.CLIENT_CAPABILITIES_META_KEY
      ];
      const { elicitation } = declared ?? server.getClientCapabilities() ?? {};
      const canElicit = elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
      return calls.serve({ published, args: params.arguments ?? {}, visitor: visitorOf(context), request, canElicit });
    });
    return server;
  };
}
