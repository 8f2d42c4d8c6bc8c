import type { ServerResponse } from 'node:http';

export interface ScriptedReply {
  text?: string;
  reasoning?: string;
  /** `args` as a string is sent as it is, valid or not. */
  toolCalls?: { id?: string; name: string; args?: unknown }[];
  alternatives?: string[];
  /** The reply ran into the token limit. */
  cut?: boolean;
}

/** Writes the response itself. */
export type RawReply = (response: ServerResponse, body) => void;

export type Scripted = string | ScriptedReply | RawReply;

export function argumentsOf({ args = {} }: { args?: unknown }) {
  return typeof args === 'string' ? args : JSON.stringify(args);
}

export function pieces(text = ''): string[] {
  return text.match(/.{1,4}/gsu) ?? [];
}

export function toEvents(events: unknown[]): string {
  const named = (event) => (typeof event?.type === 'string' ? `event: ${event.type}\n` : '');
  return events
    .map((event) => `${named(event)}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
    .join('');
}

export function json(body: unknown, status = 200, headers = {}): RawReply {
  return (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** An error that may be retried at once. */
export function failure(status: number, message: string, more = {}): RawReply {
  return json({ error: { message, ...more } }, status, { 'retry-after-ms': '0' });
}

/** Server-sent events, after which the response ends, stalls or loses its connection. */
export function events(list: unknown[], then: 'end' | 'stall' | 'drop' = 'end'): RawReply {
  return (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(toEvents(list), () => then === 'drop' && response.destroy());
    if (then === 'end') response.end();
  };
}
