import type { Client, Tool } from '@modelcontextprotocol/client';
import type { OnModuleDestroy } from '../../decorators/module';
import { invalidOption } from '../../errors/invalid-option';
import type { RuntimeTool } from '../../runtime/agent-definition';
import type { RunContext } from '../../runtime/run-context';
import { tool, type ToolProvider } from '../../runtime/tool';
import type { Arguments } from '../../tools/tool-definition';
import { toolNames } from '../../tools/tool-name';
import { Connection, type HttpServer, type StdioServer } from './connection';
import { readResult } from './read-result';

/** A call as an approval rule sees it. `annotations` are the server's own claims about the tool. */
export interface McpCall {
  readonly name: string;
  readonly args: Arguments;
  readonly annotations: NonNullable<Tool['annotations']>;
}

/** Tools are named here as the server names them. */
interface Selection {
  readonly only?: readonly string[];
  readonly except?: readonly string[];
  /** Put before each name, to tell two servers' tools apart. */
  readonly prefix?: string;
  /** The calls that a person must approve: all, those to these tools, or those for which a rule holds. */
  readonly approval?: boolean | readonly string[] | ((call: McpCall, ctx: RunContext) => boolean | Promise<boolean>);
  readonly approvalTimeoutMs?: number;
  /** The tools that are safe to call again after a crash. */
  readonly idempotent?: boolean | readonly string[];
  /** For each call, 60 seconds by default. */
  readonly timeoutMs?: number;
  /** For connecting and for listing the tools, 60 seconds by default. */
  readonly connectTimeoutMs?: number;
  readonly maxResultLength?: number;
}

export type McpToolsOptions = (StdioServer | HttpServer) & Selection;

const TIMEOUT_MS = 60_000;
const MAX_PAGES = 1000;
/** The longest that a timer can wait. The runtime keeps a call's time, so the SDK must not. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** The tools of an MCP server. Extend it or provide an instance, and list that provider in `tools`. */
export class McpTools implements ToolProvider, OnModuleDestroy {
  readonly #options: McpToolsOptions;
  readonly #connection: Connection;

  constructor(options: McpToolsOptions) {
    const { url, command } = (options ?? {}) as Partial<StdioServer & HttpServer>;
    if (
      url === undefined
        ? !command || 'url' in options
        : command !== undefined || !/^https?:/.test(String(url)) || !URL.canParse(String(url))
    ) {
      throw invalidOption('McpTools needs either a "command" to start or the http(s) "url" of a server.');
    }
    this.#options = options;
    this.#connection = new Connection(options, options.connectTimeoutMs ?? TIMEOUT_MS);
  }

  async listTools(): Promise<RuntimeTool[]> {
    const { only, except, prefix = '', connectTimeoutMs = TIMEOUT_MS } = this.#options;
    const all = await this.#connection.use((client) => listAll(client, connectTimeoutMs));
    this.#checkNames(all);
    const chosen = [...all.values()].filter(({ name }) => (only?.includes(name) ?? true) && !except?.includes(name));
    const names = toolNames(chosen.map(({ name }) => prefix + name));
    return chosen.map((remote, index) => this.#toTool(remote, names[index]));
  }

  onModuleDestroy(): Promise<void> {
    return this.#connection.close();
  }

  /** A misspelt name would otherwise leave a tool on offer, or without its approval. */
  #checkNames(all: ReadonlyMap<string, Tool>): void {
    for (const option of ['only', 'except', 'approval', 'idempotent'] as const) {
      const names: unknown = this.#options[option];
      const unknown = Array.isArray(names) ? (names as string[]).filter((name) => !all.has(name)) : [];
      if (unknown.length === 0) continue;
      const message = `"${option}" names ${unknown.join(', ')}, which ${this.#connection.label} does not have.`;
      throw invalidOption(`${message} Its tools are: ${[...all.keys()].join(', ')}.`);
    }
  }

  #toTool(remote: Tool, name: string): RuntimeTool {
    const { approval, approvalTimeoutMs, idempotent, maxResultLength, timeoutMs = TIMEOUT_MS } = this.#options;
    const applies = (setting: boolean | readonly string[] = false): boolean =>
      typeof setting === 'boolean' ? setting : setting.includes(remote.name);
    const annotations = remote.annotations ?? {};
    const made = tool({
      name,
      description: remote.description ?? remote.title,
      parameters: remote.inputSchema,
      approval:
        typeof approval === 'function'
          ? (args, ctx) => approval({ name: remote.name, args, annotations }, ctx)
          : applies(approval),
      approvalTimeoutMs,
      idempotent: applies(idempotent),
      maxResultLength,
      timeoutMs,
      execute: async (args, { signal }) => {
        const options = { signal, timeout: NO_TIMEOUT, toolDefinition: remote };
        return readResult(
          await this.#connection.use(
            (client) => client.callTool({ name: remote.name, arguments: args }, options),
            signal,
          ),
        );
      },
    });
    return { ...made, where: `${name} of ${this.#connection.label}` };
  }
}

/** The SDK's own paging follows a cycle of cursors until it fails. */
async function listAll(client: Client, timeout: number): Promise<Map<string, Tool>> {
  const all = new Map<string, Tool>();
  const seen = new Set<string | undefined>();
  let cursor: string | undefined;
  while (client.getServerCapabilities()?.tools && !seen.has(cursor)) {
    if (seen.add(cursor).size > MAX_PAGES) throw new Error(`its list of tools does not end within ${MAX_PAGES} pages`);
    const page = await client.request(
      { method: 'tools/list', params: cursor === undefined ? {} : { cursor } },
      { timeout },
    );
    for (const remote of page.tools) all.set(remote.name, remote);
    cursor = page.nextCursor;
  }
  return all;
}
