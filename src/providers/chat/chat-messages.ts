import type { ChatCompletionContentPart, ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import { type Message, type Part, textOf, toolCallsOf } from '../../llm/message';
import type { Profile } from '../profile';
import { type Fields, text, toJson } from '../wire/json';
import { urlOf } from '../wire/openai-shapes';

// Gemini demands its own signature on a call, and takes this in its place on one that another model made.
const FOREIGN_SIGNATURE = 'skip_thought_signature_validator';

export function chatMessages(turn: Message, profile: Profile): ChatCompletionMessageParam[] {
  const { role, parts } = turn;
  if (role === 'assistant') return [assistantMessage(turn, profile)];
  if (role === 'tool') {
    const results = parts.filter((part) => part.type === 'toolResult');
    return results.map((result) => ({ role, tool_call_id: result.id, content: result.text }));
  }
  if (parts.every((part) => part.type === 'text'))
    return [{ role, content: parts.map((part) => part.text).join('\n\n') }];
  return [{ role: 'user', content: parts.flatMap(contentOf) }];
}

function contentOf(part: Part): ChatCompletionContentPart | [] {
  switch (part.type) {
    case 'text':
      return { type: 'text', text: part.text };
    case 'image':
      return { type: 'image_url', image_url: { url: urlOf(part) } };
    case 'audio':
      return {
        type: 'input_audio',
        input_audio: { data: text(part.data), format: part.mediaType?.includes('wav') ? 'wav' : 'mp3' },
      };
    case 'document':
      return { type: 'file', file: { filename: part.filename ?? 'document.pdf', file_data: urlOf(part) } };
    default:
      return [];
  }
}

function assistantMessage(turn: Message, profile: Profile): ChatCompletionMessageParam {
  const calls = toolCallsOf(turn).map(({ id, name, args, opaque }, index) => {
    const signature = profile.reasoning === 'gemini' && (opaque?.data.signature ?? (index === 0 && FOREIGN_SIGNATURE));
    return {
      id,
      type: 'function' as const,
      function: { name, arguments: toJson(args) },
      extra_content: signature ? { google: { thought_signature: signature } } : undefined,
    };
  });
  return {
    role: 'assistant',
    content: textOf(turn) || (profile.reasoning === 'deepseek' ? '' : null),
    tool_calls: calls.length > 0 ? calls : undefined,
    ...reasoningOf(turn, profile, calls.length > 0),
  };
}

function reasoningOf({ parts }: Message, profile: Profile, calls: boolean): Fields {
  const part = parts.find((each) => each.type === 'reasoning');
  if (profile.reasoning === 'deepseek') return { reasoning_content: part?.text ?? '' };
  const { details, field } = part?.opaque?.data ?? {};
  if (details) return { reasoning_details: details };
  // Models that think between calls need it back until they answer, in the field that it came in.
  return calls && (field === 'reasoning' || field === 'reasoning_content') ? { [field]: part?.text } : {};
}
