import { HeddleError } from '../errors/heddle-error';
import type { RequestDigest } from '../features/cache/request-digest';
import { textOf } from '../llm/message';
import type { Model, ModelRequest, ModelResponse } from '../llm/model';
import { DIGEST_PARTS, digestOf, readRecording, RECORD_AGAIN, type Take } from './recording-file';

const NAMES = { system: 'system prompt', tools: 'tools', settings: 'settings', conversation: 'conversation' };

/** A model that gives each request the reply that `recordModel` wrote for it, and fails for any other request. */
export function replayModel(path: string): Model {
  const { model, takes } = readRecording(path);
  const byRequest = new Map<string, { replies: string[]; played: number }>();
  for (const { request, response } of takes) {
    const key = keyOf(request);
    if (!byRequest.has(key)) byRequest.set(key, { replies: [], played: 0 });
    byRequest.get(key)!.replies.push(JSON.stringify(response));
  }
  const { provider, id, capabilities, contextLength } = model;
  const standIn = (answering: string): Model => ({ provider, id: answering, generate });

  async function generate(request: ModelRequest): Promise<ModelResponse> {
    const digest = digestOf(request);
    const found = byRequest.get(keyOf(digest));
    if (!found) throw stale(path, request, digest, takes);
    const json = found.replies[found.played++ % found.replies.length];
    return JSON.parse(request.mask?.reveal(json) ?? json) as ModelResponse;
  }
  // A cost budget wants the prices of a router's members, not of the router.
  const members = [...new Set(takes.map(({ response }) => response.model ?? id))].map(standIn);
  return { provider, id, capabilities, contextLength, members, generate };
}

function keyOf(digest: RequestDigest): string {
  return DIGEST_PARTS.map((part) => digest[part]).join();
}

function stale(path: string, { messages }: ModelRequest, digest: RequestDigest, takes: readonly Take[]): Error {
  const differences = takes.map(({ request }) => DIGEST_PARTS.filter((part) => request[part] !== digest[part]));
  const rank = (parts: readonly string[]): number => parts.length + (parts.includes('conversation') ? 0.5 : 0);
  const [nearest] = differences.sort((a, b) => rank(a) - rank(b));
  const why = nearest
    ? `the nearest differs in its ${nearest.map((part) => NAMES[part]).join(' and ')}`
    : 'it is empty';
  const last = messages.length > 0 ? textOf(messages.at(-1)!).slice(0, 200) : '';
  const message =
    `The recording ${path} has no reply to the request that ends in ${JSON.stringify(last)}: ${why}. ` +
    `${RECORD_AGAIN} If nothing was changed, look for a time or a random value in a prompt or a tool's result.`;
  return new HeddleError('STALE_RECORDING', message, { fatal: true });
}
