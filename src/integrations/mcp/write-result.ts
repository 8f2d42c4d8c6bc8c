import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import type { MediaPart, ToolResult } from '../../llm/message';

export function errorResult(text: string): CallToolResult {
  return { content: [{ type: 'text', text }], isError: true };
}

/** A tool's result as MCP content. */
export function writeResult({
  text,
  media = [],
  isError,
}: Pick<ToolResult, 'text' | 'media'> & { isError?: boolean }): CallToolResult {
  const words: ContentBlock[] = text || media.length === 0 ? [{ type: 'text', text }] : [];
  return { content: [...words, ...media.map(writeMedia)], ...(isError && { isError }) };
}

function writeMedia({ type, data, url, mediaType, filename = type }: MediaPart): ContentBlock {
  if (data === undefined) return { type: 'resource_link', uri: url!, name: filename, mimeType: mediaType };
  const mimeType = mediaType ?? 'application/octet-stream';
  if (type !== 'document') return { type, data, mimeType };
  const uri = `attachment:${encodeURIComponent(filename)}`;
  const body = mimeType.startsWith('text/') ? { text: Buffer.from(data, 'base64').toString() } : { blob: data };
  return { type: 'resource', resource: { uri, mimeType, ...body } };
}
