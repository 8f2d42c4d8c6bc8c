import type { Approval } from '../../../runtime/pending';
import { isObject } from '../../../schema/values';
import { checkSessionId } from '../client-session';
import { badRequest } from '../http-error';

/** All that is taken from a useChat request. The earlier messages are never read: history comes from the session. */
export interface ChatRequest {
  readonly chatId: string;
  /** The last message, if it is the user's. */
  readonly text?: string;
  /** By the id of the pending item that each claims to answer. */
  readonly approvals: ReadonlyMap<string, Approval>;
  /** The tool calls that the client is showing already. They affect only what is sent back. */
  readonly shownCalls: ReadonlySet<string>;
}

export function readChatRequest(body: Record<string, unknown>): ChatRequest {
  const chatId = checkSessionId(body.id, 'id');
  const last: unknown = Array.isArray(body.messages) ? body.messages.at(-1) : undefined;
  if (!isObject(last) || !Array.isArray(last.parts) || (last.role !== 'user' && last.role !== 'assistant')) {
    throw badRequest('"messages" must end with a user or assistant message that has "parts", as useChat sends it.');
  }
  const parts = last.parts.filter(isObject);
  const approvals = new Map<string, Approval>();
  const shownCalls = new Set<string>();
  if (last.role === 'user') return { chatId, text: textOf(parts), approvals, shownCalls };

  for (const { state, approval, toolCallId } of parts) {
    if (typeof toolCallId === 'string') shownCalls.add(toolCallId);
    if (state !== 'approval-responded' || !isObject(approval)) continue;
    const { id, approved, reason } = approval;
    if (typeof id !== 'string' || typeof approved !== 'boolean') continue;
    approvals.set(id, typeof reason === 'string' ? { approved, reason } : { approved });
  }
  return { chatId, approvals, shownCalls };
}

function textOf(parts: readonly Record<string, unknown>[]): string {
  if (parts.some(({ type }) => type === 'file')) throw badRequest('This chat takes text only, not files.');
  const texts = parts.flatMap(({ type, text }) => (type === 'text' && typeof text === 'string' ? [text] : []));
  if (!texts.some((text) => text.trim())) throw badRequest('The last message has no text.');
  return texts.join('\n');
}
