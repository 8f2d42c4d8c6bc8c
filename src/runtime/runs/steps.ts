import type { Entry } from '../../journal/entry';
import { kindOf, type Past, readPast } from '../../journal/past';
import { isOver, type RunRecord } from '../../journal/run-record';
import { type Message, type ToolCall, toolCallsOf, type ToolResult } from '../../llm/message';
import { addUsage, NO_USAGE, type Usage } from '../../llm/usage';
import type { Codec } from '../../schema/codec';
import type { Exchange } from '../changes';
import { hintOf } from '../hint';
import type { Pending } from '../pending';
import { toReply } from '../request-model';

/** One step of a run, as its journal has it. */
export interface Step {
  /** Its path, such as `0.3.1`, which is also the `step` of its events. */
  readonly id: string;
  readonly parentId?: string;
  /** 0 for the run's own agent. */
  readonly depth: number;
  /** Such as `agent`, `model`, `tool`, `node`, `action`, `step`, `approval` or `compress`. */
  readonly kind: string;
  /** For a model request, the model that answered. */
  readonly name: string;
  /** `stopped`: it never ended, and nothing is working on it. */
  readonly status: 'running' | 'waiting' | 'finished' | 'failed' | 'stopped';
  /** Epoch milliseconds. */
  readonly startedAt: number;
  readonly endedAt?: number;
  /** Of this step and all those inside it. */
  readonly usage: Usage;
  /** The run's input, what a request added, a tool's arguments, or the `Pending` item that a person was shown. */
  readonly input?: unknown;
  /** What it returned: a `Reply` for a request, the text that the model got for a tool, a person's answer. */
  readonly value?: unknown;
  readonly error?: Error;
  /** A fork took it over from the run that it came from. */
  readonly inherited: boolean;
}

type Draft = { -readonly [Field in keyof Step]: Step[Field] };

/** The calls of the latest reply that no tool step has been matched with. */
interface Offer {
  calls: ToolCall[];
}

/** Replies below these kinds are not the ones whose calls the steps around them run. */
export const OWN_CONVERSATION = new Set(['agent', 'tool', 'branch', 'compress']);

/** A run's steps, each before those inside it, and those in the order they started. */
export function readSteps(run: RunRecord, entries: readonly Entry[], codec: Codec): Step[] {
  const steps: Draft[] = [];
  const forkedAt = entries.findLastIndex(({ type }) => type === 'fork');
  const callsById = new Map<string, ToolCall>();
  const charged = new Map<string, Usage>();
  for (const { type, key, data } of entries) {
    if (type === 'charge')
      charged.set(key, addUsage(charged.get(key) ?? NO_USAGE, (JSON.parse(data) as Exchange).usage));
  }
  /** By the planner's step: the actions of its latest plan that have not started. The journal names them only there. */
  const planned = new Map<Draft | undefined, Iterator<string, undefined>>();

  const visit = (past: Past, parent: Draft | undefined, offer: Offer): Usage => {
    const kind = kindOf(past);
    const end = past.end?.entry;
    const step: Draft = {
      id: past.key,
      parentId: parent?.id,
      depth: parent ? parent.depth + 1 : 0,
      kind,
      name: past.name.slice(kind.length + 1),
      status: end ? 'finished' : statusOfUnended(run, parent),
      startedAt: past.opened.entry.at,
      endedAt: end?.at,
      usage: NO_USAGE,
      inherited: (past.end?.seq ?? Infinity) < forkedAt,
    };
    steps.push(step);
    if (!parent) step.input = decode(codec, run.state.input);
    if (kind === 'tool') step.input = argumentsOf(past, step.name, offer, callsById);
    if (end) describeEnd(step, end, codec);
    step.usage = addUsage(step.usage, charged.get(step.id));
    if (kind === 'plan') planned.set(parent, ((step.value as { actions?: string[] })?.actions ?? []).values());
    if (kind === 'action') step.name = planned.get(parent)?.next().value ?? '';
    if (end?.type === 'reply') {
      const calls = toolCallsOf(step.value as Pick<Message, 'parts'>);
      for (const call of calls) callsById.set(call.id, call);
      if (calls.length > 0) offer.calls = [...calls];
    }

    const inner = OWN_CONVERSATION.has(kind) ? { calls: [...(kind === 'branch' ? offer.calls : [])] } : offer;
    for (const child of past.children) {
      if (kindOf(child) !== 'pending') step.usage = addUsage(step.usage, visit(child, step, inner));
      else if (child.end) step.input = decode(codec, child.end.entry.data) as Pending;
    }
    return step.usage;
  };

  for (const past of readPast(entries).children) visit(past, undefined, { calls: [] });
  return steps;
}

function statusOfUnended({ status }: RunRecord, parent: Step | undefined): Step['status'] {
  if (parent) return parent.endedAt === undefined ? parent.status : 'stopped';
  if (isOver(status)) return 'stopped';
  return status === 'waiting' ? 'waiting' : 'running';
}

function describeEnd(step: Draft, { type, data }: Entry, codec: Codec): void {
  if (type === 'reply') {
    const exchange = JSON.parse(data) as Exchange;
    const reply = toReply(exchange);
    Object.assign(step, { name: reply.model, input: exchange.input, value: reply, usage: reply.usage });
  } else if (type === 'result') {
    const { text, isError } = JSON.parse(data) as ToolResult;
    Object.assign(step, isError ? { status: 'failed', error: plainError(text) } : { value: text });
  } else if (type === 'fail') {
    const error = decode(codec, data);
    Object.assign(step, { status: 'failed', error: typeof error === 'object' ? error : plainError(data) });
  } else {
    const value = decode(codec, data);
    step.value = step.kind === 'approval' || step.kind === 'question' ? (value as { answer?: unknown }).answer : value;
  }
}

/** Arguments are written once, in the reply. Those of a call that the code made up itself are not in the journal. */
function argumentsOf({ opened, end }: Past, name: string, offer: Offer, callsById: Map<string, ToolCall>): unknown {
  const hint = opened.entry.data;
  const id = end?.entry.type === 'result' ? (JSON.parse(end.entry.data) as ToolResult).id : undefined;
  const fits = (call: ToolCall): boolean =>
    call.name === name && (id ?? call.id) === call.id && (!hint || hint === hintOf(JSON.stringify(call.args)));
  const index = offer.calls.findIndex(fits);
  const call = index >= 0 ? offer.calls.splice(index, 1)[0] : callsById.get(id ?? '');
  return call && fits(call) ? call.args : undefined;
}

/** An app that only inspects may not know the classes in a value, and then shows what is stored. */
function decode(codec: Codec, text: string): unknown {
  try {
    return codec.decode(text);
  } catch {
    return text;
  }
}

/** The stack would be that of the reader, which says nothing. */
function plainError(message: string): Error {
  return Object.assign(new Error(message), { stack: `Error: ${message}` });
}
