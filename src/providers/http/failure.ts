import type { ModelFailure } from '../../llm/model-error';
import { isObject } from '../../schema/values';
import { fields, list, text } from '../wire/json';

/** A failed attempt. The connection turns it into a ModelError, once it has taken the secrets out. */
export class Failure extends Error {
  constructor(
    readonly reason: ModelFailure,
    message: string,
    readonly details: { status?: number; retryAfterMs?: number; final?: boolean } = {},
  ) {
    super(message);
  }
}

const OVERFLOW = new RegExp(
  'context[_ ](length|window|size|limit)|maximum context|(prompt|input) is too long|exceeds? the (available|maximum) ' +
    '(context|number of tokens)|reduce the length of the messages|range of input length|too large for model',
  'i',
);
const QUOTA =
  /insufficient[_ ](quota|balance|credits)|credit balance is too low|billing_(error|hard_limit)|spend_limit|arrearage/i;
const STATUS_BY_WORD: readonly (readonly [RegExp, number])[] = [
  [/rate_limit|resource_exhausted/i, 429],
  [/authentication|permission|api_key/i, 401],
  [/invalid|not_found|policy|image|residency|tool_use_failed/i, 400],
];

/** Reads a provider's error, which came with an HTTP status or, without one, inside a reply. */
export function failureOf(body: unknown, status?: number, header?: (name: string) => string | undefined): Failure {
  const outer = Array.isArray(body) ? list(body)[0] : body;
  const inner = fields(outer).error ?? outer;
  const error = fields(inner);
  const words = [text(inner) || messageOf(error), text(fields(error.metadata).raw)].filter(Boolean).join(': ');
  const kinds = [error.code, error.type, error.status, fields(error.details).error_code].map(text).join(' ');
  const stated = [error.code, error.status_code].find((code) => typeof code === 'number' && code >= 400 && code < 600);
  const guessed = status ?? Number(stated ?? STATUS_BY_WORD.find(([word]) => word.test(kinds))?.[1] ?? 500);

  const moved = guessed < 400 ? `A redirect to ${header?.('location')} was not followed. Correct the baseUrl.` : '';
  const message = `${status ? `answered ${status}` : 'reported an error'}: ${moved || words || 'no reason given'}`;
  const final = header?.('x-should-retry') === 'false';
  const reason = reasonOf(guessed, `${kinds} ${words.slice(0, 4000)}`);
  return new Failure(reason, message, { status, final, retryAfterMs: header && retryAfter(header) });
}

function messageOf({ message, detail }: Readonly<Record<string, unknown>>): string {
  const details = list(isObject(message) ? message.detail : detail).map((item) => text(fields(item).msg));
  return text(message) || text(detail) || details.join('; ');
}

function reasonOf(status: number, words: string): ModelFailure {
  if (status === 402 || QUOTA.test(words)) return 'quota';
  if (status === 401 || status === 403 || /API key not valid/.test(words)) return 'auth';
  if (status === 429 || words.includes('rate_limit_exceeded')) return 'rateLimit';
  if (OVERFLOW.test(words)) return 'contextOverflow';
  if (status === 408) return 'timeout';
  return status >= 500 || status === 409 ? 'server' : 'badRequest';
}

function retryAfter(header: (name: string) => string | undefined): number | undefined {
  const after = header('retry-after') ?? '';
  const readings = [
    parseFloat(header('retry-after-ms') ?? ''),
    Number(after || NaN) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return readings.find((ms) => ms >= 0);
}
