import type { Pending } from '../../runtime/pending';
import type { JsonSchema } from '../../schema/schema';
import { UsageError } from '../command';
import { brief, json } from './text';

/** What a person typed, as the value that a schema wants: text for a string, yes or no for a boolean, or else JSON. */
export function typedValue(text: string, schema: JsonSchema | undefined): unknown {
  if (!schema || [schema.type].flat().includes('string')) return text;
  if (Array.isArray(schema.enum) && schema.enum.includes(text)) return text;
  if (schema.type === 'boolean') return yesOrNo(text);
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError(`"${brief(text, 40)}" is not JSON. Give JSON that fits this schema: ${json(schema)}`);
  }
}

export function typedAnswer(text: string, { kind, schema }: Pending, reason?: string): unknown {
  return kind === 'approval' ? { approved: yesOrNo(text), reason } : typedValue(text, schema);
}

function yesOrNo(text: string): boolean {
  if (/^(y|yes|true|approve)$/i.test(text.trim())) return true;
  if (/^(n|no|false|deny)$/i.test(text.trim())) return false;
  throw new UsageError(`Answer yes or no, not "${brief(text, 40)}".`);
}
