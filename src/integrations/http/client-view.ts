import { eventToJson } from '../../runtime/event-json';
import type { EventFields, EventType, RunEvent } from '../../runtime/events';
import type { Outcome } from '../../runtime/runs/outcome';
import type { HttpOptions } from './options';

/** What a client is shown. */
export interface ClientView {
  /** JSON, or nothing for an event that is hidden. */
  event(event: RunEvent): string | undefined;
  error(error: Error): { readonly code: string; readonly message: string };
}

type Allowed = { [Type in EventType]?: readonly (keyof EventFields[Type])[] };

const CALL = ['toolCallId', 'toolName', 'toolArgs'] as const;

/** The failures that a client can act on, in words of our own: an error's message may hold anything. */
const FAILURES = new Map([
  ['MAX_ITERATIONS', 'The agent did not finish within its limit of steps.'],
  ['ASK_EXPIRED', 'A question was not answered in time.'],
  ['TIMEOUT', 'A step of the run took too long.'],
]);

/** An event or field that is not listed here stays on the server, so a new one is private until someone decides. */
export function publicView({ reasoning = false, toolResults = true }: HttpOptions['show'] = {}): ClientView {
  const allowed: Allowed = {
    llmStreamingStarting: [],
    llmStreamingCompleted: [],
    llmStreamingFailed: [],
    textDelta: ['partId', 'text'],
    reasoningDelta: reasoning ? ['partId', 'text'] : undefined,
    toolCallStarting: CALL,
    toolCallCompleted: toolResults ? [...CALL, 'result'] : CALL,
    toolCallFailed: CALL,
    toolValidationFailed: CALL,
    toolCallDenied: CALL,
    custom: ['name', 'data'],
  };
  return {
    event(event) {
      const fields = allowed[event.type] as readonly (keyof RunEvent)[] | undefined;
      if (!fields) return undefined;
      const shown: Record<string, unknown> = { type: event.type, runId: event.runId, seq: event.seq, at: event.at };
      for (const field of fields) shown[field] = event[field];
      return eventToJson(shown as unknown as RunEvent);
    },
    error(error) {
      const code = codeOf(error);
      const message = FAILURES.get(code);
      return message ? { code, message } : { code: 'RUN_FAILED', message: 'The run failed.' };
    },
  };
}

export const FULL_VIEW: ClientView = {
  event: eventToJson,
  error: (error) => ({ code: codeOf(error), name: error.name, message: error.message, stack: error.stack }),
};

export function shownOutcome(outcome: Outcome, view: ClientView) {
  return outcome.status === 'failed' ? { status: outcome.status, error: view.error(outcome.error) } : outcome;
}

export type ShownOutcome = ReturnType<typeof shownOutcome>;

function codeOf(error: Error): string {
  return 'code' in error && typeof error.code === 'string' ? error.code : 'RUN_FAILED';
}
