import type { Message } from '@a2a-js/sdk';
import { ContentTypeNotSupportedError, RequestMalformedError } from '@a2a-js/sdk/errors';
import type { AgentDefinition } from '../../runtime/agent-definition';
import type { Pending } from '../../runtime/pending';
import type { JsonSchema } from '../../schema/schema';
import { dataIn, textIn } from './parts';

/** An agent's input. One with no schema gets only text, since any other value could pass for messages. */
export function inputIn(message: Message, { input }: AgentDefinition): unknown {
  return valueIn(message, input?.json ?? { type: 'string' });
}

export function answerIn(message: Message, { kind, schema }: Pending): unknown {
  if (kind === 'question' || dataIn(message.parts) !== undefined) return valueIn(message, schema);
  const word = textIn(message.parts).trim();
  if (/^(yes|approved?)\.?$/i.test(word)) return { approved: true };
  if (/^(no|deny|denied)\.?$/i.test(word)) return { approved: false };
  throw new RequestMalformedError(
    'The task waits for approval. Send the text "yes" or "no", or the data {"approved": true}.',
  );
}

/** No part is dropped unread: a message with one that the agent cannot take is refused. */
function valueIn({ parts }: Message, schema: JsonSchema): unknown {
  const kinds = parts.map(({ content }) => content?.$case);
  if (kinds.some((kind) => kind !== 'text' && kind !== 'data'))
    throw new ContentTypeNotSupportedError('This agent takes no files.');
  if (schema.type === 'string') {
    return parts
      .map(({ content }) => (content!.$case === 'text' ? content!.value : JSON.stringify(content!.value)))
      .join('\n');
  }
  if (kinds.includes('data')) {
    if (parts.length === 1) return dataIn(parts);
    throw new RequestMalformedError('Send one data part and no other.');
  }
  try {
    return JSON.parse(textIn(parts));
  } catch {
    return textIn(parts);
  }
}
