import { createHash, timingSafeEqual } from 'node:crypto';
import { HttpError } from '../../integrations/http/http-error';

/** The page runs its own script and talks to its own server, and no string can become markup in it. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
];

export const SECURITY_HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
};

/** A page that has pointed its own name at 127.0.0.1 fails on Host, and any other page on Origin. */
export function checkSource({ headers }: Request): void {
  const host = headers.get('host') ?? '';
  // Any port, because a tunnel or a container may forward from another.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host)) {
    throw new HttpError(403, 'FORBIDDEN', 'The inspector answers only as 127.0.0.1 or localhost.');
  }
  const origin = headers.get('origin');
  if (origin !== null && origin !== `http://${host}`) {
    throw new HttpError(403, 'FORBIDDEN', 'The inspector takes no requests from other pages.');
  }
}

/** It is no cookie, since a browser sends those to every port of a host. */
export function checkToken({ headers }: Request, token: string): void {
  if (timingSafeEqual(digest(headers.get('authorization') ?? ''), digest(`Bearer ${token}`))) return;
  throw new HttpError(401, 'UNAUTHENTICATED', 'Open the address that "heddle dev" printed, with its token.');
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
