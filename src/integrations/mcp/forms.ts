import type { ElicitRequestFormParams, InputRequest } from '@modelcontextprotocol/server';
import type { Pending } from '../../runtime/pending';
import type { JsonSchema } from '../../schema/schema';
import { describePending } from '../serving/describe-pending';

type Form = ElicitRequestFormParams['requestedSchema'];

const APPROVAL_FORM: Form = {
  type: 'object',
  properties: {
    approved: { type: 'boolean', title: 'Approve' },
    reason: { type: 'string', title: 'Reason, if you do not' },
  },
  required: ['approved'],
};

/** The elicitation for a pending item. */
export function formFor(pending: Pending): InputRequest {
  const requestedSchema = pending.kind === 'approval' ? APPROVAL_FORM : questionForm(pending.schema);
  return { method: 'elicitation/create', params: { mode: 'form', message: describePending(pending), requestedSchema } };
}

/** The answer in a form that was sent back. The run checks it. */
export function answerIn(content: Record<string, unknown> = {}, { schema }: Pending): unknown {
  if (isFlat(schema)) return content;
  if (isField(schema)) return content.answer;
  try {
    return JSON.parse(content.answer as string);
  } catch {
    return content.answer;
  }
}

/** A form holds only flat fields, so any other answer is typed as JSON. */
function questionForm(schema: JsonSchema): Form {
  if (isFlat(schema)) return { type: 'object', properties: schema.properties, required: schema.required } as Form;
  const answer = isField(schema) ? schema : { type: 'string', description: `JSON that fits ${JSON.stringify(schema)}` };
  return { type: 'object', properties: { answer: answer as Form['properties'][string] }, required: ['answer'] };
}

function isFlat({ type, properties }: JsonSchema): boolean {
  return (
    type === 'object' &&
    properties !== undefined &&
    Object.values(properties as Record<string, JsonSchema>).every(isField)
  );
}

function isField({ type, format }: JsonSchema): boolean {
  const knownFormat = format === undefined || ['email', 'uri', 'date', 'date-time'].includes(format as string);
  return knownFormat && ['string', 'number', 'integer', 'boolean'].includes(type as string);
}
