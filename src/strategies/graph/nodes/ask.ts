import { ask as askPerson } from '../../../runtime/ask';
import type { Described, SchemaSource } from '../../../schema/schema';
import { GraphNode, type Text, textFor } from '../graph-node';

/** Waits for a person, and gives the answer: text, unless there is a schema. With no question, the input is asked. */
export function ask<Input = unknown, Source extends SchemaSource = StringConstructor>(
  question: Text<Input> = String,
  source?: Source,
  options: { readonly timeoutMs?: number } = {},
): GraphNode<Input, Described<Source>> {
  return new GraphNode((site) => {
    const schema = site.schema(source ?? String);
    return {
      kind: 'ask',
      run: async (input, step) => askPerson(step, await textFor(question, input, step.ctx), schema, options.timeoutMs),
    };
  });
}
