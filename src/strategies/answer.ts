import { ModelError } from '../llm/model-error';
import type { Reply } from '../llm/reply';
import type { InnerOptions } from '../runtime/request-model';

/** The text of a last reply. One that is empty because it was cut off or refused is a failure, not an answer. */
export function finalText({ text, finishReason, model }: Reply): string {
  if (text === '' && finishReason === 'length') {
    throw new ModelError(
      'badRequest',
      `${model} reached its token limit before it wrote any text. Raise maxTokens: reasoning counts against it.`,
    );
  }
  if (text === '' && finishReason === 'refusal') throw new ModelError('badRequest', `${model} refused to answer.`);
  return text;
}

/** For a request whose reply is the answer if it calls no tool. Half an answer passes only at a limit that was asked for. */
export const ANSWERING: InnerOptions = {
  accept(reply, { maxTokens }) {
    if (reply.toolCalls.length > 0) return;
    const text = finalText(reply);
    if (reply.finishReason !== 'length' || maxTokens !== undefined) return;
    throw new ModelError(
      'badRequest',
      `${reply.model} was cut off at its token limit after ${text.length} characters. Ask for less, or set maxTokens: ` +
        'an answer that reaches a limit of your own is returned as it is.',
      { cause: { text } },
    );
  },
};
