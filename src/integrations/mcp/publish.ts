import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import { agentBehind } from '../../app/agent-tool';
import type { HeddleApp } from '../../app/heddle-app';
import type { ToolSource } from '../../decorators/agent';
import { HeddleError } from '../../errors/heddle-error';
import { invalidOption } from '../../errors/invalid-option';
import type { ToolResult } from '../../llm/message';
import type { RuntimeTool } from '../../runtime/agent-definition';
import type { Class } from '../../schema/schema';
import { renderResult } from '../../tools/render-result';
import type { Arguments } from '../../tools/tool-definition';
import { writeResult } from './write-result';

/** What a server publishes, and how it introduces itself. */
export interface McpServerOptions {
  /** Providers of any module, or results of `tool()`. */
  readonly tools?: readonly ToolSource[];
  /** Each is one tool, and each call to it a new conversation. */
  readonly agents?: readonly Class[];
  readonly name?: string;
  readonly version?: string;
  readonly instructions?: string;
}

/** An MCP tool, and the agent whose run a call to it is. */
export interface Published {
  readonly listing: Tool;
  readonly agentId: string;
  input(args: Arguments): unknown;
  result(output: unknown): CallToolResult;
}

/** Checks what is listed, and gives it by tool name. */
export async function publish(
  app: HeddleApp,
  options: McpServerOptions,
  where: string,
): Promise<Map<string, Published>> {
  const { tools = [], agents = [] } = options ?? {};
  if (tools.length + agents.length === 0) {
    throw invalidOption(`${where} has nothing to publish. List providers in "tools", or agents in "agents".`);
  }
  for (const type of agents) app.agent(type);
  const resolved = await app.toolAgents.resolve([...tools, ...agents], where);
  return new Map(
    resolved.map((tool) => [tool.spec.name, agentBehind.has(tool) ? publishAgent(app, tool) : publishTool(app, tool)]),
  );
}

function publishTool(app: HeddleApp, tool: RuntimeTool): Published {
  return {
    listing: listingOf(tool),
    agentId: app.toolAgents.of(tool).id,
    input: (args) => args,
    result: (output) => writeResult(output as ToolResult),
  };
}

function publishAgent(app: HeddleApp, tool: RuntimeTool): Published {
  const { id, input, output } = app.runner.environment.agent(agentBehind.get(tool)!);
  const outputSchema = output?.json.type === 'object' ? (output.json as Tool['outputSchema']) : undefined;
  return {
    listing: { ...listingOf(tool), outputSchema },
    agentId: id,
    input(args) {
      // With no schema to check it, anything but text could be messages with roles of the client's choosing.
      if (!input && typeof args.input !== 'string') throw new HeddleError('FOR_CALLER', '"input" must be a string.');
      return input?.json.type === 'object' ? args : args.input;
    },
    result(value) {
      const rendered = renderResult(value);
      const structured = outputSchema && !rendered.isError;
      return {
        ...writeResult(rendered),
        ...(structured && { structuredContent: JSON.parse(rendered.text) as Arguments }),
      };
    },
  };
}

function listingOf({ spec: { name, description, parameters } }: RuntimeTool): Tool {
  return { name, description, inputSchema: { ...parameters, type: 'object' } };
}
