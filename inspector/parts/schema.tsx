import type { JsonSchema } from '../data/types';
import { Table, Value } from './basics';

/** An object's fields as a table, with the whole schema folded below it. */
export function Schema({ schema }: { schema: JsonSchema }) {
  const required = (schema.required ?? []) as readonly string[];
  const rows = Object.entries((schema.properties ?? {}) as Record<string, JsonSchema>).map(([name, field]) => [
    <code>{required.includes(name) ? name : `${name}?`}</code>,
    <code class="muted">{typeOf(field)}</code>,
    field.description as string | undefined,
  ]);
  return (
    <div class="schema">
      {rows.length > 0 && <Table heads={['Field', 'Type', 'Description']} rows={rows} />}
      <details>
        <summary>JSON Schema</summary>
        <Value value={schema} />
      </details>
    </div>
  );
}

function typeOf(schema: JsonSchema): string {
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (schema.type === 'array' && schema.items) return `${typeOf(schema.items as JsonSchema)}[]`;
  return [schema.type ?? 'see schema'].flat().join(' | ');
}
