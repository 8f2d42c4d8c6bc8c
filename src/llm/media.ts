import type { MediaPart } from './message';

/** Bytes with their media type, or a URL that the provider fetches. */
export type MediaSource =
  string | URL | { readonly data: Uint8Array | string; readonly mediaType: string; readonly filename?: string };

// A tool may return a record that merely looks like a part, so real ones are known by identity.
const built = new WeakSet<object>();

function media(type: MediaPart['type'], source: MediaSource): MediaPart {
  const part: MediaPart =
    typeof source === 'string' || source instanceof URL
      ? fromUrl(type, String(source))
      : {
          type,
          ...source,
          data: typeof source.data === 'string' ? source.data : Buffer.from(source.data).toString('base64'),
        };
  built.add(part);
  return part;
}

function fromUrl(type: MediaPart['type'], url: string): MediaPart {
  const inline = /^data:([^;,]+);base64,/.exec(url);
  return inline ? { type, mediaType: inline[1], data: url.slice(inline[0].length) } : { type, url };
}

/** An image for a message or a tool result. A string in `data` is base64. */
export function image(source: MediaSource): MediaPart {
  return media('image', source);
}

/** A sound for a message or a tool result. */
export function audio(source: MediaSource): MediaPart {
  return media('audio', source);
}

/** A document, such as a PDF, for a message or a tool result. */
export function file(source: MediaSource): MediaPart {
  return media('document', source);
}

export function isMedia(value: unknown): value is MediaPart {
  return typeof value === 'object' && value !== null && built.has(value);
}
