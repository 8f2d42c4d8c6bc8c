import { On } from '../decorators/on';
import { invalidOption } from '../errors/invalid-option';
import { eventToJson } from '../runtime/event-json';
import type { RunEvent } from '../runtime/events';
import { actionName, checkContent, type Content, errorType } from './log-content';

/** One line of the log. It is plain JSON. */
export interface LogRecord {
  readonly time: string;
  readonly level: 'debug' | 'info' | 'warn' | 'error';
  /** The type of the event. */
  readonly event: string;
  readonly runId: string;
  readonly agent: string;
  readonly step: string;
  readonly [field: string]: unknown;
}

export interface LogOptions {
  /** The lowest level that is written: `'info'` by default. */
  readonly level?: LogRecord['level'];
  readonly content?: Content;
  /** Takes each record, in place of a line of JSON on stderr. */
  readonly write?: (record: LogRecord) => unknown;
}

const RANKS = { debug: 0, info: 1, warn: 2, error: 3 };
/** The fields that only ever hold names from the code, ids or counts. Any other is content. */
const FACTS = [
  'provider',
  'model',
  'toolName',
  'toolCallId',
  'strategy',
  'node',
  'subgraph',
  'name',
  'usage',
  'attempt',
  'delayMs',
];
const UNLOGGED = /Delta$|^llmStreaming|^partialOutput$/;
const PHASE = /(Starting|Resuming|Completed|ExecutionFailed|Failed|Waiting|Cancelled)$/;

/** A feature that writes a line of JSON for each thing that a run does. */
export function structuredLog(options: LogOptions = {}): object {
  const { content, level = 'info' } = options;
  checkContent('structuredLog', content);
  if (Object.hasOwn(RANKS, level)) return new StructuredLog(options);
  throw invalidOption(
    `structuredLog: "level" is ${JSON.stringify(level)}. Give one of ${Object.keys(RANKS).join(', ')}.`,
  );
}

class StructuredLog {
  /** When each step that is under way started, by run. */
  private readonly starts = new Map<string, Map<string, number>>();

  constructor(private readonly options: LogOptions) {}

  @On('*')
  log(event: RunEvent): unknown {
    if (event.type === 'agentClosing') return this.starts.delete(event.runId);
    if (UNLOGGED.test(event.type)) return undefined;
    const { level: lowest = 'info', content = false, write = writeLine } = this.options;
    const durationMs = this.time(event);
    const level = levelOf(event);
    if (RANKS[level] < RANKS[lowest]) return undefined;
    const { at, runId, agent, step } = event;
    const record = { time: new Date(at).toISOString(), level, event: event.type, runId, agent, step };
    return write({ ...record, ...(durationMs !== undefined && { durationMs }), ...fieldsOf(event, content) });
  }

  private time({ type, runId, step, at }: RunEvent): number | undefined {
    const starting = /(Starting|Resuming)$/.test(type);
    // A feature that only a sub-agent lists never hears the run close, so it must keep nothing.
    if (starting && step === '0' && !this.starts.has(runId)) this.starts.set(runId, new Map());
    const starts = this.starts.get(runId);
    if (!starts || !PHASE.test(type)) return undefined;
    const key = `${step} ${type.replace(PHASE, '').replace(/Execution$/, '')}`;
    const start = starts.get(key);
    if (starting) return void starts.set(key, at);
    starts.delete(key);
    return start === undefined ? undefined : at - start;
  }
}

function levelOf({ type, step }: RunEvent): LogRecord['level'] {
  if (type === 'agentExecutionFailed' && step === '0') return 'error';
  if (/(Failed|Denied|Retrying|SetAside)$/.test(type)) return 'warn';
  return /^strategy|^planCompletion|(?<!^agent)Starting$/.test(type) ? 'debug' : 'info';
}

function fieldsOf(event: RunEvent, content: Content): Record<string, unknown> {
  const fields: Record<string, unknown> = {};
  if (content === true) {
    const { type, runId, agent, step, seq, at, ...own } = JSON.parse(eventToJson(event)) as RunEvent;
    Object.assign(fields, own);
  }
  for (const name of FACTS) if (name in event) fields[name] = event[name as keyof RunEvent];
  if ('action' in event && typeof event.action === 'string') fields.action ??= actionName(event.action);
  if (event.type === 'llmCallCompleted')
    Object.assign(fields, { usage: event.reply.usage, finishReason: event.reply.finishReason });
  if (event.type === 'agentWaiting')
    fields.pending ??= event.pending.map(({ id, kind, toolName }) => ({ id, kind, toolName }));
  if ('error' in event && event.error) {
    const { message, stack } = event.error;
    fields.error = { type: errorType(event.error), ...(content && { message, stack }) };
  }
  return fields;
}

function writeLine(record: LogRecord): void {
  process.stderr.write(`${JSON.stringify(record)}\n`);
}
