import { useState } from 'preact/hooks';
import { typedValue, wantsText } from '../data/typed-value';
import type { Pending } from '../data/types';
import { useAction } from '../data/use-action';
import { asText } from '../format';
import { Problem, Value } from '../parts/basics';
import { Schema } from '../parts/schema';

type Choice = readonly [label: string, answer: unknown];

/** An approval or a question, with the controls that suit its answer. */
export function PendingCard({ pending, onAnswer }: { pending: Pending; onAnswer(answer: unknown): Promise<void> }) {
  const [text, setText] = useState('');
  const { act, problem } = useAction();
  const { kind, schema } = pending;
  const choices = choicesFor(pending, text);
  const choose = (value: unknown, { detail: clicks }: MouseEvent): void => {
    // The next card takes this one's place, so the second half of a double click would approve a call unseen.
    if (clicks <= 1) act(() => onAnswer(value));
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    // Enter in the box for a denial's reason must never approve.
    if (!choices) act(async () => onAnswer(typedValue(text, schema)));
  };
  const label = kind === 'approval' ? 'Reason, if you deny' : `Your answer${wantsText(schema) ? '' : ', as JSON'}`;
  return (
    <form class="pending" aria-label={kind} onSubmit={submit}>
      <b>{kind === 'approval' ? `Approve ${pending.toolName}?` : pending.question}</b>
      {kind === 'approval' && <Value value={pending.toolArgs} />}
      {!choices && !wantsText(schema) && <Schema schema={schema} />}
      {(kind === 'approval' || !choices) && (
        <input aria-label={label} placeholder={label} onInput={(event) => setText(event.currentTarget.value)} />
      )}
      <Problem text={problem ?? pending.problem} />
      <div class="buttons">
        {choices?.map(([name, value], index) => (
          <button type="button" class={index === 0 ? 'primary' : ''} onClick={(event) => choose(value, event)}>
            {name}
          </button>
        )) ?? <button class="primary">Answer</button>}
      </div>
    </form>
  );
}

function choicesFor({ kind, schema }: Pending, reason: string): readonly Choice[] | undefined {
  if (kind === 'approval') {
    return [
      ['Approve', { approved: true }],
      ['Deny', { approved: false, reason: reason || undefined }],
    ];
  }
  if (Array.isArray(schema.enum)) return schema.enum.map((value: unknown) => [asText(value), value]);
  return schema.type === 'boolean'
    ? [
        ['Yes', true],
        ['No', false],
      ]
    : undefined;
}
