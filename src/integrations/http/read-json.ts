import { badRequest, HttpError } from './http-error';

export interface BodyLimits {
  /** 4 MiB by default. */
  readonly bodyBytes: number;
  /** How deep a body's arrays and objects may nest: 64 by default. */
  readonly bodyDepth: number;
}

export const BODY_LIMITS: BodyLimits = { bodyBytes: 4 * 1024 * 1024, bodyDepth: 64 };

/**
 * A request's JSON, or undefined if the body is empty. It insists on the content type, which a page on another site
 * cannot send unless CORS allows it.
 */
export async function readJson(request: Request, limits: BodyLimits = BODY_LIMITS): Promise<unknown> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get('content-type') ?? '')) {
    throw new HttpError(415, 'NOT_JSON', 'Send the header Content-Type: application/json, even with no body.');
  }
  const text = await readText(request, limits.bodyBytes);
  if (text === '') return undefined;
  if (nestsDeeper(text, limits.bodyDepth)) throw badRequest(`The body nests deeper than ${limits.bodyDepth} levels.`);
  try {
    return JSON.parse(text) as unknown;
  } catch {
    throw badRequest('The body is not valid JSON.');
  }
}

/** Counts brackets in the text, so that nothing is built for a body that will be refused. */
export function nestsDeeper(json: string, limit: number): boolean {
  let depth = 0;
  let quoted = false;
  for (let index = 0; index < json.length; index++) {
    const char = json[index];
    if (char === '"') quoted = !quoted;
    else if (quoted) index += char === '\\' ? 1 : 0;
    else if (char === ']' || char === '}') depth--;
    else if ((char === '[' || char === '{') && ++depth > limit) return true;
  }
  return false;
}

async function readText(request: Request, limit: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = Number(request.headers.get('content-length')) > limit ? Infinity : 0;
  try {
    for await (const chunk of size === 0 ? (request.body ?? []) : []) {
      size += (chunk as Uint8Array).byteLength;
      if (size > limit) break;
      chunks.push(chunk as Uint8Array);
    }
  } catch {
    throw badRequest('The body could not be read: it was cut short, or something else has read it already.');
  }
  if (size > limit) throw new HttpError(413, 'BODY_TOO_LARGE', `The body is larger than ${limit} bytes.`);
  return new TextDecoder().decode(Buffer.concat(chunks));
}
