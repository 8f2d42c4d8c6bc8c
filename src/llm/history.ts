import { type Message, type Part, type ToolCall, toolCallsOf, type ToolResult } from './message';

/** An assistant's turn that made calls, and is held back until all of them can be answered. */
interface OpenTurn {
  readonly message: Message;
  readonly calls: readonly ToolCall[];
  /** Has a key for each call from the start. */
  readonly results: Map<string, ToolResult | undefined>;
  /** Messages that came while the calls were open. They go after the results. */
  readonly deferred: Message[];
  /** The results as one message, kept so that its identity lasts from the request to the history. */
  answer?: Message;
}

/** A conversation that is always fit to send: each call is followed by its result, and each result follows its call. */
export class History {
  /** Only ever grows, so a length is a snapshot. `replace` swaps the array. */
  settled: Message[] = [];
  /** Counts the calls to `replace`. */
  rewrites = 0;
  /** How many messages the last `replace` left in `settled`. */
  rewrittenLength = 0;
  /** The tokens that the provider counted in the last request, which held `length` messages of `settled`. */
  reported?: { readonly tokens: number; readonly length: number };
  private open?: OpenTurn;

  /** `depth` tells this history's journal entries from those of its forks. */
  constructor(readonly depth: number) {}

  /** What follows `settled`: the open turn as far as it has come. */
  get unsettled(): Message[] {
    if (!this.open) return [];
    const { message, calls, results, deferred } = this.open;
    const parts = calls.flatMap((call) => results.get(call.id) ?? []);
    return parts.length > 0 ? [message, { role: 'tool', parts }, ...deferred] : [message, ...deferred];
  }

  append(message: Message): void {
    if (message.role === 'tool') {
      const strays = message.parts.filter((part) => part.type !== 'toolResult' || !this.answer(part));
      if (strays.length > 0) this.append({ role: 'user', parts: strays.flatMap(asUserParts), at: message.at });
    } else if (message.role === 'assistant') {
      this.settle();
      const calls = toolCallsOf(message);
      if (calls.length > 0) this.open = openTurn(message, calls);
      else this.settled.push(message);
    } else {
      (this.open?.deferred ?? this.settled).push(message);
    }
  }

  /** Sets the result of an open call. Returns false if there is no such call. */
  answer(result: ToolResult): boolean {
    const { open } = this;
    if (!open?.results.has(result.id)) return false;
    open.results.set(result.id, result);
    open.answer = undefined;
    return true;
  }

  hasResult({ id, text, isError, media }: ToolResult): boolean {
    const held = this.open?.results.get(id);
    return held?.text === text && held.isError === isError && held.media?.length === media?.length;
  }

  /** The messages that a request with this input would send after `settled`. Changes nothing. */
  preview(input: readonly Message[]): Message[] {
    if (input.length === 0) return this.open ? close(this.open) : [];
    const draft = new History(this.depth);
    draft.open = this.open && copy(this.open);
    for (const message of input) draft.append(message);
    draft.settle();
    return draft.settled;
  }

  replace(messages: readonly Message[]): void {
    this.settled = [];
    this.open = undefined;
    this.rewrites++;
    for (const message of messages) this.append(message);
    this.rewrittenLength = this.settled.length;
    this.reported = undefined;
  }

  fork(depth: number, { withOpenTurn }: { withOpenTurn: boolean }): History {
    const fork = new History(depth);
    fork.settled = this.settled.slice();
    fork.reported = this.reported;
    if (withOpenTurn && this.open) fork.open = copy(this.open);
    return fork;
  }

  private settle(): void {
    if (this.open) for (const message of close(this.open)) this.settled.push(message);
    this.open = undefined;
  }
}

function openTurn(message: Message, calls: readonly ToolCall[]): OpenTurn {
  const results: OpenTurn['results'] = new Map();
  for (const { id } of calls) results.set(id, undefined);
  return { message, calls, results, deferred: [], answer: undefined };
}

function copy(turn: OpenTurn): OpenTurn {
  return { ...turn, results: new Map(turn.results), deferred: [...turn.deferred] };
}

function close(turn: OpenTurn): Message[] {
  turn.answer ??= {
    role: 'tool',
    parts: turn.calls.map(
      ({ id, name }) =>
        turn.results.get(id) ?? { type: 'toolResult', id, name, text: 'This call was not run.', isError: true },
    ),
    at: turn.message.at,
  };
  return [turn.message, turn.answer, ...turn.deferred];
}

/** A result for a call that the model never made cannot be sent as a result, so it is told in words. */
function asUserParts(part: Part): Part[] {
  if (part.type !== 'toolResult') return [part];
  const text = `${part.isError ? 'Error from' : 'Result of'} the tool ${part.name}:\n${part.text}\n`;
  return [{ type: 'text', text }, ...(part.media ?? [])];
}
