import type { ChatCompletionCreateParamsBase } from 'openai/resources/chat/completions';
import type { Message } from '../../llm/message';
import type { ToolSpec } from '../../llm/model';
import type { Profile } from '../profile';
import { type Fields, memoize, toBody, toItems, toJson, withExtras } from '../wire/json';
import { formatOf, functionOf } from '../wire/openai-shapes';
import type { Plan } from '../wire/plan';
import type { Protocol } from '../wire/protocol';
import { chatMessages } from './chat-messages';
import { ChatReader } from './chat-reader';

/** OpenAI's Chat Completions, which most other providers and servers speak too. */
export function protocol(profile: Profile): Protocol {
  const encode = memoize((turn: Message) => toItems(chatMessages(turn, profile)));
  const encodeTools = memoize((tools: readonly ToolSpec[]) =>
    toJson(
      tools.map((tool) => {
        const { strict, ...declared } = functionOf(tool, profile);
        return { type: 'function', function: { ...declared, strict: strict || undefined } };
      }),
    ),
  );
  const systemRole = /^o1-(mini|preview)/.test(profile.id) ? 'user' : 'system';

  return (plan) => {
    const { request, toolChoice, stream } = plan;
    const choices = request.numberOfChoices ?? 1;
    const settings: Partial<ChatCompletionCreateParamsBase> = {
      model: profile.id,
      stream,
      stream_options: stream && profile.streamUsage ? { include_usage: true } : undefined,
      temperature: plan.temperature,
      top_p: plan.topP,
      [profile.maxTokensField]: request.maxTokens,
      stop: plan.stop,
      n: profile.multipleChoices && choices > 1 ? choices : undefined,
      tool_choice:
        typeof toolChoice === 'object' ? { type: 'function', function: { name: toolChoice.name } } : toolChoice,
      response_format: responseFormat(plan, profile),
      ...reasoningFields(plan, profile),
    };
    const messages = plan.turns.map(encode);
    if (plan.system) messages.unshift(toJson({ role: systemRole, content: plan.system }));
    return {
      path: '/chat/completions',
      body: toBody(withExtras(settings, plan.extras), {
        tools: plan.tools.length > 0 ? encodeTools(plan.tools) : undefined,
        messages: `[${messages.join(',')}]`,
      }),
      reader: (onDelta) => new ChatReader(profile, plan, onDelta),
    };
  };
}

function responseFormat(plan: Plan, profile: Profile): ChatCompletionCreateParamsBase['response_format'] {
  if (plan.output) return { type: 'json_schema', json_schema: formatOf(plan.output, profile) };
  const jsonMode = profile.reasoning === 'deepseek' && plan.request.output && plan.tools.length === 0;
  return jsonMode ? { type: 'json_object' } : undefined;
}

function reasoningFields({ effort, request: { reasoningEffort } }: Plan, profile: Profile): Fields {
  const off = reasoningEffort === 'none';
  switch (reasoningEffort && profile.reasoning) {
    case 'deepseek':
      return { thinking: { type: off ? 'disabled' : 'enabled' }, reasoning_effort: effort };
    case 'dashScope':
      return { enable_thinking: !off };
    case 'openrouter':
      return { reasoning: { effort } };
    default:
      return { reasoning_effort: effort };
  }
}
