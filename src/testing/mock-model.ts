import { inspect, types } from 'node:util';
import { HeddleError } from '../errors/heddle-error';
import { invalidOption } from '../errors/invalid-option';
import { type Message, type Part, textOf } from '../llm/message';
import type { Capabilities, FinishReason, Model, ModelRequest, ModelResponse } from '../llm/model';
import type { Usage } from '../llm/usage';
import { misuse } from '../runtime/errors';
import { isObject } from '../schema/values';

/** A request as a mock sees and records it. */
export interface MockRequest extends Omit<ModelRequest, 'onDelta'> {
  /** The last message's text, or its tool results. */
  readonly lastText: string;
}

export interface MockToolCall {
  readonly name: string;
  /** A string stands for the raw text that a model sent, which need not be JSON. */
  readonly args?: object | string;
  readonly id?: string;
}

/** Text, text with calls, or an error to throw. `json` is sent as text, for structured output. */
export type MockReply =
  | string
  | Error
  | {
      readonly text?: string;
      readonly json?: unknown;
      readonly reasoning?: string;
      readonly toolCalls?: readonly MockToolCall[];
      readonly usage?: Partial<Usage>;
      readonly finishReason?: FinishReason;
    };

type Responder = (request: MockRequest) => MockReply | Promise<MockReply>;
type Condition = string | RegExp | ((request: MockRequest) => boolean);

export interface MockModelOptions {
  /** With `false`, `requests` stays empty. */
  readonly record?: boolean;
  readonly id?: string;
  readonly capabilities?: Capabilities;
  readonly contextLength?: number;
}

/** A model that answers from rules, a script or a function. */
export class MockModel implements Model {
  readonly provider = 'mock';
  readonly id: string;
  readonly capabilities: Capabilities;
  readonly contextLength?: number;
  readonly requests: MockRequest[] = [];
  readonly #rules: (readonly [Condition, MockReply | Responder])[] = [];
  readonly #replies: readonly MockReply[] | Responder;
  readonly #record: boolean;
  #played = 0;
  #calls = 0;

  constructor(replies: readonly MockReply[] | Responder, options: MockModelOptions) {
    this.id = options.id ?? 'mock';
    this.capabilities = { structuredOutput: true, multipleChoices: false, ...options.capabilities };
    this.contextLength = options.contextLength;
    this.#replies = replies;
    this.#record = options.record ?? true;
  }

  /** Adds a rule for requests whose `lastText` contains the string or matches. Rules go first, and are not used up. */
  when(condition: Condition, reply: MockReply | Responder): this {
    this.#rules.push([condition, reply]);
    return this;
  }

  async generate(sent: ModelRequest): Promise<ModelResponse> {
    const request = view(sent);
    if (this.#record)
      this.requests.push({
        ...sent,
        onDelta: undefined,
        model: undefined,
        whenAccepted: undefined,
        lastText: request.lastText,
      } as MockRequest);
    const source = this.#rules.find(([condition]) => holds(condition, request))?.[1] ?? this.#next(request);
    const reply = typeof source === 'function' ? await source(request) : source;
    if (reply === undefined) throw noReply("The mock model's function returned nothing", request);
    if (isError(reply)) throw reply;
    if (typeof reply !== 'string') checkReply(reply);

    const {
      json,
      text = JSON.stringify(json),
      reasoning,
      toolCalls = [],
      usage,
      finishReason,
    }: Exclude<MockReply, string | Error> = typeof reply === 'string' ? { text: reply } : reply;
    const parts: Part[] = [];
    if (reasoning) parts.push({ type: 'reasoning', text: reasoning });
    if (text) {
      if (sent.onDelta && reasoning) sent.onDelta({ type: 'reasoning', index: 0, text: reasoning });
      if (sent.onDelta)
        for (const [word] of text.matchAll(/\s*\S+|\s+/g))
          sent.onDelta({ type: 'text', index: parts.length, text: word });
      parts.push({ type: 'text', text });
    }
    for (const { name, args = {}, id = `call_${++this.#calls}` } of toolCalls)
      parts.push({ type: 'toolCall', id, name, ...parseArguments(args) });
    return { parts, usage, finishReason };
  }

  #next(request: MockRequest): MockReply | Responder {
    if (typeof this.#replies === 'function') return this.#replies;
    if (this.#played < this.#replies.length) return this.#replies[this.#played++];
    throw noReply(
      `The mock model's script of ${this.#replies.length} replies is exhausted, and no rule matches`,
      request,
    );
  }
}

/** A model for tests. It plays `replies` in order, or computes each one. */
export function mockModel(replies: readonly MockReply[] | Responder = [], options: MockModelOptions = {}): MockModel {
  if (typeof replies !== 'function' && !Array.isArray(replies)) {
    throw invalidOption('mockModel takes an array of replies or a function. For one reply, write mockModel([reply]).');
  }
  return new MockModel(replies, options);
}

/** Reads through to the request, so that a function which never looks at `messages` never has them built. */
function view(request: ModelRequest): MockRequest {
  return Object.create(request, LAST_TEXT) as MockRequest;
}

const LAST_TEXT = {
  lastText: {
    get(this: ModelRequest): string {
      const last = this.messages.at(-1);
      return last ? textOf(last) : '';
    },
  },
};

/** Not by `instanceof` alone, since in jest the errors of Node itself are of another realm. */
function isError(reply: MockReply): reply is Error {
  return reply instanceof Error || types.isNativeError(reply);
}

const REPLY_FIELDS = ['text', 'json', 'reasoning', 'toolCalls', 'usage', 'finishReason'];
const CALL_FIELDS = ['name', 'args', 'id', 'type'];

/** A reply of another shape would pass for an empty one, and the test would fail far from its mistake. */
function checkReply(reply: Exclude<MockReply, string | Error>): void {
  if (!isObject(reply) || Object.keys(reply).some((key) => !REPLY_FIELDS.includes(key))) {
    const fix = `Give a string, an Error or { ${REPLY_FIELDS.join(', ')} }. Structured output goes in "json".`;
    throw misuse(`The mock model cannot reply with ${inspect(reply)}. ${fix}`);
  }
  const bad = reply.toolCalls?.find((call) => Object.keys(call).some((key) => !CALL_FIELDS.includes(key)));
  if (bad) throw misuse(`The mock model cannot make the call ${inspect(bad)}. A call is { name, args, id }.`);
}

function holds(condition: Condition, request: MockRequest): boolean {
  if (typeof condition === 'function') return condition(request);
  return typeof condition === 'string' ? request.lastText.includes(condition) : request.lastText.search(condition) >= 0;
}

function parseArguments(args: object | string): {
  args: Record<string, unknown>;
  invalid?: { reason: 'malformed'; text: string };
} {
  const text = typeof args === 'string' ? args : JSON.stringify(args);
  try {
    const parsed: unknown = JSON.parse(text);
    if (typeof parsed === 'object' && parsed !== null && !Array.isArray(parsed))
      return { args: parsed as Record<string, unknown> };
  } catch {
    // Reported below, as a provider's adapter would.
  }
  return { args: {}, invalid: { reason: 'malformed', text } };
}

function noReply(why: string, request: MockRequest): HeddleError {
  const line = (message: Message): string => {
    const calls = message.parts.flatMap((part) =>
      part.type === 'toolCall' ? [` ${part.name}(${JSON.stringify(part.args)})`] : [],
    );
    return `  ${message.role}: ${textOf(message)}${calls.join('')}`;
  };
  return new HeddleError('MOCK_EXHAUSTED', `${why}. The request was:\n${request.messages.map(line).join('\n')}`, {
    fatal: true,
  });
}
