import { createHash } from 'node:crypto';
import { badRequest } from './http-error';

export const MAX_SESSION_LENGTH = 200;

/** The id in the store of a session that a client named. Each user and agent has ids of their own. */
export function storedSessionId(user: string, agentId: string, sessionId: string): string {
  const owner = createHash('sha256')
    .update(JSON.stringify([user, agentId]))
    .digest('base64url');
  return `http:${owner}:${sessionId}`;
}

/** Nothing for a session that the server's own code named. */
export function clientSessionId(user: string, agentId: string, stored: string): string | undefined {
  const prefix = storedSessionId(user, agentId, '');
  return stored.startsWith(prefix) ? stored.slice(prefix.length) : undefined;
}

export function checkSessionId(value: unknown, field: string): string {
  if (typeof value === 'string' && value.length > 0 && value.length <= MAX_SESSION_LENGTH) return value;
  throw badRequest(`"${field}" must be a string of 1 to ${MAX_SESSION_LENGTH} characters.`);
}
