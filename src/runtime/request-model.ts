import { toError } from '../errors/to-error';
import { type Message, type Part, textOf, toolCallsOf, userMessage } from '../llm/message';
import type { Model, ModelParams, ModelRequest, ToolChoice, ToolSpec } from '../llm/model';
import { ModelError } from '../llm/model-error';
import { type Reply, toChoice } from '../llm/reply';
import { addUsage, NO_USAGE } from '../llm/usage';
import { Bill } from './bill';
import { applyExchange, dataOf, type Exchange } from './changes';
import { makeRoom, needsRoom, recover } from './compression/fit-context';
import { DeltaStream } from './delta-stream';
import { misuse } from './errors';
import { type ModelCall, through } from './feature';
import { hintOf } from './hint';
import type { AnswerPlace } from './partial-output';
import { runStep, type StepFormat } from './run-step';
import type { Scope } from './scope';

/** A user's text, or whole messages. */
export type RequestInput = string | Message | readonly Message[];

export interface RequestOptions extends ModelParams {
  readonly model?: Model | string;
  readonly toolChoice?: ToolChoice;
  /**
   * By default a request continues the conversation. With `'read'` the model sees the conversation but the exchange
   * stays out of it, and with `'none'` it sees the input alone. Neither offers tools or streams text.
   */
  readonly history?: 'read' | 'none';
}

/** What Heddle's own callers may add. */
export interface InnerOptions extends RequestOptions {
  readonly tools?: readonly ToolSpec[];
  readonly output?: ModelRequest['output'];
  readonly answer?: AnswerPlace;
  /** Throws to fail the request. A reply that failed its caller later would be kept, and `retry()` would get it again. */
  readonly accept?: (reply: Reply, request: ModelCall) => void | Promise<void>;
}

const NO_TOOLS: readonly ToolSpec[] = [];

export function toMessages(input: RequestInput): readonly Message[] {
  if (typeof input === 'string') return [userMessage(input)];
  const messages: readonly Message[] = Array.isArray(input) ? input : [input];
  if (messages.every((message) => Array.isArray(message?.parts))) return messages;
  throw misuse(
    'A model request takes a string or messages. Write other values as text, or build a message with userMessage().',
  );
}

export function modelFor({ execution, frame }: Scope, options: RequestOptions): Model {
  const model = options.model === undefined ? frame.model : execution.environment.model(options.model);
  if (model) return model;
  throw misuse(
    `${frame.agent.id} made a model request but has no model. Pass one to Heddle.create or to @Agent, or in a test call overrideModel.`,
  );
}

/** One request. Its input and its reply enter the history together, so a request that fails leaves no trace. */
export async function requestModel(scope: Scope, input: RequestInput, options: InnerOptions = {}): Promise<Reply> {
  const model = modelFor(scope, options);
  const messages = toMessages(input);
  const last = messages.at(-1);
  const spec = {
    kind: 'model',
    name: '',
    hint: scope.userCode && last ? hintOf(textOf(last)) : '',
    format: options.history ? ASIDE : IN_HISTORY,
    committed: (exchange: Exchange, step: Scope) => {
      if (step.wants('llmCallCompleted')) step.emit('llmCallCompleted', { ...idsOf(model), reply: toReply(exchange) });
    },
  };
  return toReply(await runStep(scope, spec, (step) => exchangeWithinContext(model, step, messages, options)));
}

/** Compression happens inside the request's step, so a request that has ended never has to decide on it again. */
async function exchangeWithinContext(
  model: Model,
  step: Scope,
  messages: readonly Message[],
  options: InnerOptions,
): Promise<Exchange> {
  if (options.history === 'none') return exchangeWith(model, step, messages, options);
  const { tools, params } = step.frame;
  const aside = options.history === 'read';
  const input = aside ? messages : newsIn(messages, step);
  const maxTokens = options.maxTokens ?? params.maxTokens;
  const request = { step, model, input, tools: options.tools ?? (aside ? NO_TOOLS : tools.specs), maxTokens, aside };
  if (needsRoom(request)) await makeRoom(request);
  for (let attempt = 0; ; attempt++) {
    try {
      return await exchangeWith(model, step, input, options);
    } catch (error) {
      await recover(request, toError(error), attempt);
    }
  }
}

async function exchangeWith(
  model: Model,
  step: Scope,
  input: readonly Message[],
  options: InnerOptions,
): Promise<Exchange> {
  const { execution, frame } = step;
  const deltas = options.history ? undefined : DeltaStream.open(step, idsOf(model), options.answer);
  // The steps that features took in an earlier attempt were about a reply that is lost.
  step.dropReplay();
  const request = buildRequest(model, step, input, options, deltas);
  // Behind a prototype, so that logging the event does not write out the whole conversation.
  if (step.wants('llmCallStarting'))
    step.emit('llmCallStarting', { ...idsOf(model), input, request: Object.create(request) });
  const bill = new Bill(request);
  try {
    deltas?.start();
    const response = await through(frame.agent.wrapModel, request, step.ctx, bill.send);
    if (!Array.isArray(response?.parts))
      throw new ModelError('badResponse', `${model.provider}/${model.id} returned no parts.`);
    const parts = withDistinctIds(response.parts, step.key);
    const exchange: Exchange = {
      input: options.history || input.length === 0 ? undefined : input,
      message: { role: 'assistant', parts, at: execution.clock.now() },
      finishReason: response.finishReason ?? (toolCallsOf(response).length > 0 ? 'toolCalls' : 'stop'),
      usage: response.usage,
      model: response.model ?? bill.sent.model.id,
      alternatives: response.alternatives,
    };
    const accepting = options.accept?.(toReply(exchange), bill.sent);
    if (accepting) await accepting;
    for (const work of request.whenAccepted) await work();
    deltas?.complete(parts);
    bill.settle(step, response);
    return exchange;
  } catch (thrown) {
    const error = toError(thrown);
    bill.settle(step);
    deltas?.fail(error);
    step.emit('llmCallFailed', { ...idsOf(model), error });
    throw error;
  }
}

/** Stamps the input, and leaves out the tool results that the history holds already. */
function newsIn(messages: readonly Message[], { history, execution }: Scope): readonly Message[] {
  const news: Message[] = [];
  for (const { role, parts, at } of messages) {
    const fresh =
      role === 'tool' ? parts.filter((part) => part.type !== 'toolResult' || !history.hasResult(part)) : parts;
    if (fresh.length > 0) news.push({ role, parts: fresh, at: at ?? execution.clock.now() });
  }
  return news;
}

function buildRequest(
  model: Model,
  step: Scope,
  input: readonly Message[],
  options: InnerOptions,
  deltas?: DeltaStream,
): ModelCall {
  const { frame } = step;
  const {
    history: mode,
    model: _,
    tools = mode ? NO_TOOLS : frame.tools.specs,
    toolChoice,
    answer,
    accept: _accept,
    ...params
  } = options;
  const { mask } = step.execution;
  const forced = typeof toolChoice === 'object' ? toolChoice.name : undefined;
  if (
    forced === undefined ? toolChoice === 'required' && tools.length === 0 : !tools.some(({ name }) => name === forced)
  ) {
    throw misuse(
      `${frame.agent.id} asked the model to call ${forced ?? 'a tool'}, which it cannot. ${frame.tools.describe()} Add it to "tools".`,
    );
  }

  const { history, signal } = step;
  // No getters here: V8 keeps an object that has its own, and all that they reach, until a full collection.
  return {
    ...frame.params,
    ...params,
    model,
    tools,
    toolChoice,
    onDelta: deltas?.push,
    onDiscarded: undefined,
    aside: mode || step.tool ? true : undefined,
    answerTool: answer?.tool,
    whenAccepted: [],
    mask: mask && { hide: (json) => mask.hideJson(json), reveal: (json) => mask.revealJson(json) },
    messages: mode === 'none' ? input : frame.prompt.concat(history.settled, history.preview(input)),
    signal,
  };
}

/** Results find their calls by id, and some servers send none or the same one twice. */
export function withDistinctIds(parts: readonly Part[], key: string): readonly Part[] {
  if (parts.length === 1 && (parts[0].type !== 'toolCall' || parts[0].id)) return [parts[0]];
  const seen = new Set<string>();
  return parts.map((part, index) => {
    if (part.type !== 'toolCall') return part;
    const call = part.id && !seen.has(part.id) ? part : { ...part, id: `call_${key.replaceAll('.', '_')}_${index}` };
    seen.add(call.id);
    return call;
  });
}

function idsOf(model: Model): { provider: string; model: string } {
  return { provider: model.provider, model: model.id };
}

export function toReply({ message, finishReason, usage, model, alternatives }: Exchange): Reply {
  const { text, toolCalls, parts } = toChoice(message.parts);
  const reply = { text, toolCalls, parts, finishReason, usage: addUsage(NO_USAGE, usage), model };
  return alternatives ? { ...reply, alternatives: alternatives.map(toChoice) } : reply;
}

function format(inHistory: boolean): StepFormat<Exchange> {
  return {
    read: dataOf,
    write(exchange, step) {
      step.record('reply', '', JSON.stringify(exchange), inHistory ? step.history.depth : -1);
      if (inHistory) applyExchange(step.history, exchange);
      step.execution.addUsage(step.key, exchange.model, exchange.usage);
      // Unless user code is about to hear of it, the reply shares a commit with the start of the tool it calls.
      return step.frame.agent.listeners.hears('llmCallCompleted');
    },
  };
}

const IN_HISTORY = format(true);
const ASIDE = format(false);
