import { invalidOption } from '../../errors/invalid-option';
import type { Secrets } from '../../journal/secrets';
import { misuse } from '../../runtime/errors';
import { HttpError } from './http-error';

/** Who sent a request. `secrets` go to the runs that the request starts or answers. */
export interface Caller {
  readonly user: string;
  readonly secrets?: Secrets;
}

type Identity = string | Caller | undefined | null | false;

/** Gives the user's id or a `Caller`, or nothing to refuse the request. */
export type Authenticate = (request: Request) => Identity | Promise<Identity>;

/** Checks the option at startup, and returns a function that gives a request's caller or throws a 401. */
export function authenticator(authenticate: Authenticate, where: string): (request: Request) => Promise<Caller> {
  if (typeof authenticate !== 'function') {
    const fix = "Pass a function that takes the request and returns the user's id, or undefined to refuse it.";
    throw invalidOption(`${where} needs "authenticate". ${fix}`);
  }
  return async (request) => {
    const identity = await authenticate(request);
    if (!identity) throw new HttpError(401, 'UNAUTHENTICATED', 'The request has no valid credentials.');
    const caller = typeof identity === 'string' ? { user: identity } : identity;
    if (typeof caller.user === 'string' && caller.user) return caller;
    const fix = "Return the user's id as a string, or { user, secrets }, or undefined to refuse the request.";
    throw misuse(`"authenticate" of ${where} named no user. ${fix}`);
  };
}
