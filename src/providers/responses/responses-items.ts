import type {
  ResponseInputContent,
  ResponseInputItem,
  ResponseReasoningItem,
} from 'openai/resources/responses/responses';
import type { Message, Part } from '../../llm/message';
import { type Fields, fields, text, toJson } from '../wire/json';
import { urlOf } from '../wire/openai-shapes';

function dataOf(part: Part | undefined): Fields {
  return fields(part && 'opaque' in part ? part.opaque?.data : undefined);
}

/** The ids of the reasoning items that a turn can replay. */
export function reasoningIds({ parts }: Message): string[] {
  return parts.map((part) => text(fields(dataOf(part).item).id)).filter(Boolean);
}

export function responsesItems(turn: Message, withReasoning: boolean): ResponseInputItem[] {
  const { role, parts } = turn;
  if (role === 'assistant') return assistantItems(parts, withReasoning);
  if (role === 'tool') {
    return parts
      .filter((part) => part.type === 'toolResult')
      .map(({ id, text, media = [] }) => ({
        type: 'function_call_output',
        call_id: id,
        output: media.length === 0 ? text : [{ type: 'input_text', text }, ...media.flatMap(contentOf)],
      }));
  }
  if (parts.every((part) => part.type === 'text'))
    return [{ role, content: parts.map((part) => part.text).join('\n\n') }];
  return [{ role, content: parts.flatMap(contentOf) }];
}

function contentOf(part: Part): ResponseInputContent | [] {
  if (part.type === 'text') return { type: 'input_text', text: part.text };
  if (part.type === 'image') return { type: 'input_image', image_url: urlOf(part), detail: 'auto' };
  if (part.type !== 'document') return [];
  if (!part.data) return { type: 'input_file', file_url: part.url };
  return { type: 'input_file', filename: part.filename ?? 'document.pdf', file_data: urlOf(part) };
}

/**
 * A reasoning item is valid only before the item that it led to, and that item's id is valid only after it. So the two
 * go together, and any other item goes without its id.
 */
function assistantItems(original: readonly Part[], withReasoning: boolean): ResponseInputItem[] {
  // DeepSeek takes no text between parallel calls, nor between the calls and their results.
  const afterText = original.findLastIndex((part) => part.type === 'text') + 1;
  const early = original.slice(0, afterText);
  const parts = [
    ...early.filter((part) => part.type !== 'toolCall'),
    ...early.filter((part) => part.type === 'toolCall'),
    ...original.slice(afterText),
  ];
  const replayed = parts.map(() => false);
  for (let at = parts.length - 2; withReasoning && at >= 0; at--) {
    const { item, next } = dataOf(parts[at]);
    const followed = parts[at + 1].type !== 'reasoning' || replayed[at + 1];
    replayed[at] = item !== undefined && followed && next !== undefined && next === dataOf(parts[at + 1]).id;
  }

  return parts.flatMap((part, at): ResponseInputItem | [] => {
    const data = dataOf(part);
    const id = replayed[at - 1] ? text(data.id) : undefined;
    if (part.type === 'reasoning') return replayed[at] ? (data.item as ResponseReasoningItem) : [];
    if (part.type === 'toolCall')
      return { type: 'function_call', id, call_id: part.id, name: part.name, arguments: toJson(part.args) };
    if (part.type !== 'text') return [];
    const phase = data.phase === 'commentary' || data.phase === 'final_answer' ? data.phase : undefined;
    if (!id) return { type: 'message', role: 'assistant', content: part.text, phase };
    const content = [{ type: 'output_text' as const, text: part.text, annotations: [] }];
    return { type: 'message', role: 'assistant', id, status: 'completed', content, phase };
  });
}
