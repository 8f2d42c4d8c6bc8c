import { randomUUID } from 'node:crypto';
import { Message, Part } from '@a2a-js/sdk';
import { toJson } from '../../tools/render-result';

/** Text as a text part, and any other value as a data part. */
export function toPart(value: unknown): Part {
  if (typeof value === 'string') return Part.fromJSON({ text: value });
  const content = { $case: 'data', value: JSON.parse(JSON.stringify(value, toJson) ?? 'null') as unknown } as const;
  return { ...Part.fromJSON({ mediaType: 'application/json' }), content };
}

export function toMessage(
  role: 'ROLE_USER' | 'ROLE_AGENT',
  values: readonly unknown[],
  fields: Partial<Message> = {},
): Message {
  return { ...Message.fromJSON({ messageId: randomUUID(), role }), parts: values.map(toPart), ...fields };
}

export function textIn(parts: readonly Part[] = []): string {
  return parts.flatMap(({ content }) => (content?.$case === 'text' ? content.value : [])).join('\n');
}

/** The value of the first data part. */
export function dataIn(parts: readonly Part[] = []): unknown {
  return parts.find(({ content }) => content?.$case === 'data')?.content?.value;
}
