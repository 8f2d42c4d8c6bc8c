import { useState } from 'preact/hooks';
import { typedValue, wantsText } from '../data/typed-value';
import type { Pending } from '../data/types';
import { useAction } from '../data/use-action';
import { changeRun } from '../data/use-run';
import { asText } from '../format';
import { Problem, Value } from '../parts/basics';
import { Schema } from '../parts/schema';

type Choice = readonly [label: string, answer: unknown];

/** An approval or a question, with the controls that suit its answer. */
export function PendingCard({ runId, pending }: { runId: string; pending: Pending }) {
  const [text, setText] = useState('');
  const { act, problem } = useAction();
  const { kind, schema } = pending;
  const choices = choicesFor(pending, text);
  const answer = (value: () => unknown): void =>
    act(async () => changeRun(runId, 'answers', { pendingId: pending.id, answer: value() }));
  const submit = (event: Event): void => {
    event.preventDefault();
    // Enter in the box for a denial's reason must never approve.
    if (!choices) answer(() => typedValue(text, schema));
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
          <button type="button" class={index === 0 ? 'primary' : ''} onClick={() => answer(() => value)}>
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
