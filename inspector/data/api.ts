import { createParser } from 'eventsource-parser';
import type { RunEvent } from './types';

/** Moves the token out of the address, and keeps it for this origin's other tabs and for reloads. */
function takeToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return false;
  localStorage.setItem('token', token);
  history.replaceState(null, '', '/');
  return true;
}

takeToken();
// The address of a restarted server differs only in its fragment, which alone would load nothing.
addEventListener('hashchange', () => takeToken() && location.reload());

async function request(path: string, init: RequestInit): Promise<Response> {
  const headers = { authorization: `Bearer ${localStorage.getItem('token')}`, 'content-type': 'application/json' };
  const response = await fetch(`/api/${path}`, { ...init, headers }).catch((cause: unknown) => {
    throw new Error('The server does not answer. Is "heddle dev" still running?', { cause });
  });
  if (response.ok) return response;
  throw new Error(((await response.json()) as { error: { message: string } }).error.message);
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await request(path, { signal })).json() as Promise<T>;
}

/** Every POST answers with the run that it started or changed. */
export async function post(path: string, body: object = {}): Promise<{ readonly id: string }> {
  return (await request(path, { method: 'POST', body: JSON.stringify(body) })).json() as Promise<{ id: string }>;
}

/** Gives a run's events after the one with id `after`, until the run comes to rest. */
export async function readEvents(
  runId: string,
  after: string,
  signal: AbortSignal,
  onEvent: (event: RunEvent, id: string | undefined) => void,
): Promise<void> {
  const { body } = await request(`runs/${runId}/events?${new URLSearchParams({ after })}`, { signal });
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const parser = createParser({ onEvent: ({ data, id }) => onEvent(JSON.parse(data) as RunEvent, id) });
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) parser.feed(chunk.value);
}
