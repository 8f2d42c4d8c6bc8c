import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { HeddleError } from '../../errors/heddle-error';
import { isMedia } from '../../llm/media';
import type { MediaPart } from '../../llm/message';
import { readBytes } from '../serving/read-bytes';

/** What a server's result is as the return value of a tool. One that is flagged `isError` is thrown. */
export function readResult({ content = [], structuredContent, isError }: CallToolResult): unknown {
  const items = content.map(readBlock);
  if (structuredContent !== undefined && !content.some(({ type }) => type === 'text'))
    items.unshift(JSON.stringify(structuredContent));
  const text = items.filter((item) => typeof item === 'string').join('\n');
  if (isError) throw new HeddleError('MCP_TOOL', text || 'The server gave no reason.');
  if (items.some(isMedia)) return items;
  return items.length === 0 ? undefined : text;
}

function readBlock(block: ContentBlock): string | MediaPart {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return readBytes(block.data, block.mimeType, `The ${block.type}`);
    case 'resource': {
      const { resource } = block;
      return 'text' in resource ? resource.text : readBytes(resource.blob, resource.mimeType, resource.uri);
    }
    default:
      // A link stays text, because a provider would fetch a media URL.
      return JSON.stringify(block);
  }
}
