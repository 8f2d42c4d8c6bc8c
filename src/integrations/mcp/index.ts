export { mcpHandler, type McpHttpOptions } from './mcp-handler';
export { McpToolError } from './mcp-tool-error';
export { type McpCall, McpTools, type McpToolsOptions } from './mcp-tools';
export { type McpStdioOptions, serveMcpStdio } from './serve-stdio';
