import { audio, file, image } from '../../llm/media';
import type { MediaPart } from '../../llm/message';

/** Base64 from a remote tool, as media where models take that type and otherwise as text. */
export function readBytes(data: string, mediaType = 'application/octet-stream', name: string): string | MediaPart {
  if (mediaType.startsWith('text/') || /[/+](json|xml)$/.test(mediaType)) return Buffer.from(data, 'base64').toString();
  if (mediaType.startsWith('image/')) return image({ data, mediaType });
  if (mediaType.startsWith('audio/')) return audio({ data, mediaType });
  if (mediaType === 'application/pdf') return file({ data, mediaType });
  return `[${name} is ${Buffer.byteLength(data, 'base64')} bytes of ${mediaType}, which a model cannot read.]`;
}
