import { A2A_PROTOCOL_VERSION, AgentCard } from '@a2a-js/sdk';
import type { AgentDefinition } from '../../runtime/agent-definition';

/** The extension whose `params.schema` is the JSON Schema of an agent's input. */
export const INPUT_SCHEMA = 'urn:heddle:input-schema:1';

/** `own` is card JSON whose fields replace those that come from the agent. */
export function cardFor({ id, description, input, output }: AgentDefinition, url: string, own: object = {}): AgentCard {
  const modes = (type: unknown = 'string'): string[] => [type === 'string' ? 'text/plain' : 'application/json'];
  const about = description || `The ${id} agent.`;
  const extensions = input
    ? [{ uri: INPUT_SCHEMA, description: 'What a message must hold.', params: { schema: input.json } }]
    : [];
  return AgentCard.fromJSON({
    name: id,
    description: about,
    version: '1.0.0',
    defaultInputModes: modes(input && (input.json.type ?? 'object')),
    defaultOutputModes: modes(output && (output.json.type ?? 'object')),
    skills: [{ id, name: id, description: about, tags: [id] }],
    securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: 'Bearer' } } },
    securityRequirements: [{ schemes: { bearer: { list: [] } } }],
    ...own,
    supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: A2A_PROTOCOL_VERSION }],
    capabilities: { streaming: true, pushNotifications: false, extensions },
  });
}
