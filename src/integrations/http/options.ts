import { invalidOption } from '../../errors/invalid-option';
import type { Pending } from '../../runtime/pending';
import type { Class } from '../../schema/schema';
import type { Authenticate } from './authenticate';
import { BODY_LIMITS, type BodyLimits } from './read-json';

export type HttpHandler = (request: Request) => Promise<Response>;

export interface HttpLimits extends BodyLimits {
  /** Runs that are queued or running through this handler: 2,000 by default. */
  readonly runs: number;
  /** 20 by default. */
  readonly runsPerUser: number;
  /** How long a run's events are kept after it comes to rest: 5 minutes by default. */
  readonly replayMs: number;
  /** The events kept for all runs at rest: 64 MiB by default. One run, at rest or not, keeps an eighth of it. */
  readonly replayBytes: number;
}

export interface HttpOptions {
  /** The only agents that clients can reach. */
  readonly agents: readonly Class[];
  readonly authenticate: Authenticate;
  /** Where the handler is mounted, if the server leaves that in the request's path. */
  readonly basePath?: string;
  /** Whether the run's own user may answer this item. By default they may answer all. */
  readonly mayAnswer?: (pending: Pending, user: string) => boolean | Promise<boolean>;
  /** Reasoning is hidden by default, since it may quote the prompt. Tool results are shown. */
  readonly show?: { readonly reasoning?: boolean; readonly toolResults?: boolean };
  readonly limits?: Partial<HttpLimits>;
  /** Gets the errors that clients are not shown, those of failed runs included. It logs them by default. */
  readonly onError?: (error: Error) => void;
}

const DEFAULTS: HttpLimits = { ...BODY_LIMITS, runs: 2000, runsPerUser: 20, replayMs: 300_000, replayBytes: 2 ** 26 };

export function limitsOf(given: Partial<HttpLimits> = {}): HttpLimits {
  const set = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of set) {
    if (Object.hasOwn(DEFAULTS, name) && typeof value === 'number' && value > 0) continue;
    const fix = `The limits are ${Object.keys(DEFAULTS).join(', ')}, and each is a positive number.`;
    throw invalidOption(`httpHandler cannot use limits.${name} = ${value}. ${fix}`);
  }
  return { ...DEFAULTS, ...Object.fromEntries(set) };
}

export function logError(error: Error): void {
  console.error('heddle/http:', error);
}
