import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { HeddleError } from '../../errors/heddle-error';
import { isMedia } from '../../llm/media';
import type { MediaPart } from '../../llm/message';
import { parseJson } from '../../providers/wire/json';
import { isObject } from '../../schema/values';
import { readBytes } from '../serving/read-bytes';

/** What a server's result is as the return value of a tool. One that is flagged `isError` is thrown. */
export function readResult({ content = [], structuredContent, isError }: CallToolResult): unknown {
  const items = content.map(readBlock);
  const texts = content.flatMap((block) => (block.type === 'text' ? block.text : []));
  if (structuredContent !== undefined && !repeats(texts, structuredContent))
    items.unshift(JSON.stringify(structuredContent));
  const text = items.filter((item) => typeof item === 'string').join('\n');
  if (isError) throw new HeddleError('MCP_TOOL', text || 'The server gave no reason.');
  if (items.some(isMedia)) return items;
  return items.length === 0 ? undefined : text;
}

/** The text may be only a summary. Usually it is the same JSON, or else what a server's SDK wrapped in one field. */
function repeats(texts: readonly string[], structured: unknown): boolean {
  const values = texts.map((text) => parseJson(text) ?? text);
  const said = new Set([...texts, ...values, texts, values].map((value) => JSON.stringify(value)));
  const inner = isObject(structured) ? Object.values(structured) : [];
  const wrapped = inner.length === 1 && texts.length > 0 ? inner : [];
  return [structured, ...wrapped].some((value) => said.has(JSON.stringify(value)));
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
