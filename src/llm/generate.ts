import { HeddleError } from '../errors/heddle-error';
import { type Message, toolCallsOf, userMessage } from './message';
import type { Model, ModelRequest, ModelResponse, ToolChoice } from './model';
import { addUsage, NO_USAGE, type Usage } from './usage';

const ATTEMPTS = 3;

/** The model would not keep to the `toolChoice` of a request. */
export class ToolChoiceError extends HeddleError {
  constructor(message: string) {
    super('TOOL_CHOICE', message);
  }
}

/** Asks a model, and makes up for what it cannot do itself: several choices, and a forced tool choice. */
export function generate(model: Model, request: ModelRequest): Promise<ModelResponse> {
  const { toolChoice, numberOfChoices = 1 } = request;
  if (numberOfChoices > 1 && model.capabilities?.multipleChoices === false)
    return repeat(model, request, numberOfChoices);
  return toolChoice === undefined || toolChoice === 'auto'
    ? model.generate(request)
    : insist(model, request, toolChoice);
}

async function repeat(model: Model, request: ModelRequest, times: number): Promise<ModelResponse> {
  const single = { ...request, numberOfChoices: undefined, onDelta: undefined };
  const results = await Promise.allSettled(Array.from({ length: times }, () => generate(model, single)));
  const responses = results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) {
    for (const response of responses) request.onDiscarded?.(response);
    throw failure.reason;
  }
  return {
    ...responses[0],
    alternatives: responses.slice(1).map((response) => response.parts),
    usage: usageOf(responses),
  };
}

async function insist(
  model: Model,
  request: ModelRequest,
  choice: Exclude<ToolChoice, 'auto'>,
): Promise<ModelResponse> {
  const demand =
    choice === 'none'
      ? 'Answer in text now, and call no tool.'
      : choice === 'required'
        ? 'Call one of your tools now. Do not answer in text.'
        : `Call the tool ${choice.name} now, and no other.`;
  const reminded = (): readonly Message[] => [...request.messages, userMessage(demand)];
  const { onDelta } = request;
  // A reply that may be thrown away must not reach the reader, so only what was asked for is streamed.
  let attempt: ModelRequest = {
    ...request,
    messages: choice !== 'none' && model.capabilities?.toolChoice === false ? reminded() : request.messages,
    onDelta:
      onDelta && ((delta) => (delta.type === (choice === 'none' ? 'toolCall' : 'text') ? undefined : onDelta(delta))),
  };

  const refused: ModelResponse[] = [];
  try {
    while (refused.length < ATTEMPTS) {
      request.signal?.throwIfAborted();
      const response = await model.generate(attempt);
      if (obeys(response, choice)) return { ...response, usage: usageOf([...refused.splice(0), response]) };
      refused.push(response);
      attempt = { ...attempt, messages: reminded() };
    }
  } finally {
    for (const response of refused) request.onDiscarded?.(response);
  }
  throw new ToolChoiceError(
    `${model.provider}/${model.id} ignored toolChoice ${JSON.stringify(choice)} ${ATTEMPTS} times. ` +
      'Use a model that follows a tool choice, raise maxTokens if its replies are cut off, or say in the prompt what to do.',
  );
}

function usageOf(responses: readonly ModelResponse[]): Usage {
  return responses.reduce((total, response) => addUsage(total, response.usage), NO_USAGE);
}

function obeys(response: ModelResponse, choice: Exclude<ToolChoice, 'auto'>): boolean {
  const calls = toolCallsOf(response);
  if (choice === 'none') return calls.length === 0;
  return calls.length > 0 && (choice === 'required' || calls.every((call) => call.name === choice.name));
}
