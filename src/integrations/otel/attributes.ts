import type { Attributes } from '@opentelemetry/api';
import type { Message, Part } from '../../llm/message';
import type { ModelRequest } from '../../llm/model';
import type { Reply } from '../../llm/reply';
import type { Usage } from '../../llm/usage';

/** Where the conventions' name for a provider is not Heddle's. */
const PROVIDERS = new Map([
  ['gemini', 'gcp.gemini'],
  ['azureOpenAI', 'azure.ai.openai'],
  ['bedrock', 'aws.bedrock'],
  ['mistral', 'mistral_ai'],
]);

const FINISH_REASONS = { stop: 'stop', toolCalls: 'tool_call', length: 'length', refusal: 'content_filter' };

export function modelLabels(provider: string, model: string): Attributes {
  return {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': PROVIDERS.get(provider) ?? provider,
    'gen_ai.request.model': model,
  };
}

export function requestAttributes(request: ModelRequest): Attributes {
  return {
    'gen_ai.request.temperature': request.temperature,
    'gen_ai.request.top_p': request.topP,
    'gen_ai.request.max_tokens': request.maxTokens,
    'gen_ai.request.stop_sequences': request.stop && [...request.stop],
    'gen_ai.request.choice.count': request.numberOfChoices,
    'gen_ai.request.stream': request.onDelta && true,
    'gen_ai.output.type': request.output && 'json',
  };
}

export function replyAttributes({ model, finishReason, usage }: Reply): Attributes {
  return {
    'gen_ai.response.model': model,
    'gen_ai.response.finish_reasons': [FINISH_REASONS[finishReason]],
    ...usageAttributes(usage),
  };
}

function usageAttributes(usage: Usage): Attributes {
  return {
    'gen_ai.usage.input_tokens': usage.inputTokens,
    'gen_ai.usage.output_tokens': usage.outputTokens,
    'gen_ai.usage.cache_read.input_tokens': usage.cachedTokens || undefined,
    'gen_ai.usage.cache_creation.input_tokens': usage.cacheWriteTokens || undefined,
    'gen_ai.usage.reasoning.output_tokens': usage.reasoningTokens || undefined,
  };
}

export function inputMessages(messages: readonly Message[]): string {
  return JSON.stringify(messages.map(({ role, parts }) => ({ role, parts: parts.map(toPart) })));
}

export function outputMessages({ parts, finishReason }: Reply): string {
  return JSON.stringify([{ role: 'assistant', parts: parts.map(toPart), finish_reason: FINISH_REASONS[finishReason] }]);
}

/** Media is named but left out: it is large, and a URL may be signed. */
function toPart(part: Part): object {
  switch (part.type) {
    case 'text':
    case 'reasoning':
      return { type: part.type, content: part.text };
    case 'toolCall':
      return { type: 'tool_call', id: part.id, name: part.name, arguments: part.args };
    case 'toolResult':
      return { type: 'tool_call_response', id: part.id, response: part.text };
    default:
      return { type: part.type, mime_type: part.mediaType };
  }
}
