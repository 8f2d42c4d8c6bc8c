import type {
  Base64ImageSource,
  ContentBlockParam,
  DocumentBlockParam,
  ImageBlockParam,
} from '@anthropic-ai/sdk/resources/messages';
import { createHash } from 'node:crypto';
import type { MediaPart, Message, Part } from '../../llm/message';
import { memoize, text, toJson } from '../wire/json';

/** A turn as JSON. */
export interface Encoded {
  readonly json: string;
  /** It starts with thinking. */
  readonly thinks: boolean;
}

interface Link extends Encoded {
  readonly before: string;
  readonly after: string;
}

export const CACHE_MARK = ',"cache_control":{"type":"ephemeral"}';

export function digest(...texts: string[]): string {
  return texts
    .reduce((hash, each) => hash.update(each).update('\n'), createHash('sha256'))
    .digest('base64url')
    .slice(0, 22);
}

/** Marks the last block of a turn's JSON as the end of a prefix to cache. */
export function markForCache(json: string): string {
  const closing = '}]}';
  return json.slice(0, -closing.length) + CACHE_MARK + closing;
}

export const encodeTurn = memoize((turn: Message) => encode(turn, undefined));

const links = new WeakMap<Message, Link>();

/**
 * For models that bind thinking to all that came before it. `before` is a digest of the request so far, and thinking
 * that was written after anything else is left out.
 */
export function encodeBoundTurn(turn: Message, before: string): Link {
  let link = links.get(turn);
  if (link?.before !== before) {
    const encoded = encode(turn, before);
    link = { ...encoded, before, after: digest(before, encoded.json) };
    links.set(turn, link);
  }
  return link;
}

function encode({ role, parts }: Message, prefix: string | undefined): Encoded {
  const content = parts.flatMap((part) => blockOf(part, prefix));
  const thinks = content[0].type.endsWith('thinking');
  return { json: toJson({ role: role === 'assistant' ? role : 'user', content }), thinks };
}

function blockOf(part: Part, prefix: string | undefined): ContentBlockParam | [] {
  switch (part.type) {
    case 'text':
      return { type: 'text', text: part.text };
    case 'reasoning': {
      const data = part.opaque?.data ?? {};
      if (prefix !== undefined && data.prefix !== prefix) return [];
      if (data.redacted) return { type: 'redacted_thinking', data: text(data.redacted) };
      return data.signature ? { type: 'thinking', thinking: part.text, signature: text(data.signature) } : [];
    }
    case 'toolCall':
      return { type: 'tool_use', id: part.id, name: part.name, input: part.args };
    case 'toolResult': {
      const content = part.media?.length
        ? [{ type: 'text' as const, text: part.text }, ...part.media.map(mediaBlock)]
        : part.text;
      return { type: 'tool_result', tool_use_id: part.id, content, is_error: part.isError || undefined };
    }
    default:
      return mediaBlock(part);
  }
}

function mediaBlock({ type, data, url = '', mediaType, filename }: MediaPart): ImageBlockParam | DocumentBlockParam {
  if (type === 'image') {
    const media_type = mediaType as Base64ImageSource['media_type'];
    return { type, source: data ? { type: 'base64', media_type, data } : { type: 'url', url } };
  }
  const source = data
    ? ({ type: 'base64', media_type: 'application/pdf', data } as const)
    : ({ type: 'url', url } as const);
  return { type: 'document', source, title: filename || undefined };
}
