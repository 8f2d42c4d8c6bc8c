import type { ComponentChild } from 'preact';
import { post } from '../data/api';
import type { Message, Part, Pending, Reply, StepView } from '../data/types';
import { useAction } from '../data/use-action';
import { useFetched } from '../data/use-fetched';
import { duration, tokenDetail } from '../format';
import { Field, Problem, Value } from '../parts/basics';
import { goTo } from '../route';

interface Contents {
  readonly input?: unknown;
  readonly value?: unknown;
  readonly error?: string;
}

export function StepDetail({ runId, step }: { runId: string; step: StepView }) {
  const fetched = useFetched<Contents>(`inspect/runs/${runId}/steps/${step.id}`, { version: step.status });
  const { act, problem } = useAction();
  const fork = async (): Promise<void> => {
    const { id } = await post(`inspect/runs/${runId}/fork`, { from: step.id });
    goTo({ page: 'runs', id });
  };
  const facts = [
    step.endedAt === undefined ? step.status : duration(step.endedAt - step.startedAt),
    tokenDetail(step.usage),
    step.inherited && 'from before the fork',
  ];
  return (
    <section class="detail" aria-label="Step">
      <h3>
        <span class="clipped">{`${step.kind} ${step.name}`}</span>
        <small>{facts.filter(Boolean).join(' · ')}</small>
        <button class="end" title="Start a new run that keeps what ended before this step" onClick={() => act(fork)}>
          Fork from here
        </button>
      </h3>
      <div class="pane-body" tabIndex={0}>
        <Problem text={problem ?? fetched.error?.message} />
        {fetched.value && <StepContents step={step} {...fetched.value} />}
      </div>
    </section>
  );
}

function StepContents({ step, input, value, error }: Contents & { step: StepView }) {
  const fields = [...fieldsOf(step, input, value), field('Error', error)].filter(Boolean);
  return fields.length > 0 ? <>{fields}</> : <p class="muted">The journal holds no value for this step.</p>;
}

function fieldsOf({ kind, to, changes }: StepView, input: unknown, value: unknown): ComponentChild[] {
  if (kind === 'model') return exchange(input as Message[] | undefined, value as Reply | undefined);
  if (kind === 'approval' || kind === 'question') {
    const { toolArgs, question } = (input ?? {}) as Partial<Pending>;
    return [field('Arguments', toolArgs), field('Question', question), field('Answer', value)];
  }
  if (changes) return [field('Changes to the state', value || 'None')];
  if (to) return [field('Input', input), field(`Handed to ${to}`, (value as unknown[] | undefined)?.[1])];
  return [field(kind === 'tool' ? 'Arguments' : 'Input', input), field('Result', value)];
}

function exchange(request: readonly Message[] = [], reply: Reply | undefined): ComponentChild[] {
  const cut = reply?.finishReason === 'length' || reply?.finishReason === 'refusal';
  return [
    ...request.map(({ role, parts }) => <Field label={`Request · ${role}`}>{parts.map(partView)}</Field>),
    reply && <Field label={cut ? `Reply · ${reply.finishReason}` : 'Reply'}>{reply.parts.map(partView)}</Field>,
  ];
}

function field(label: string, value: unknown): ComponentChild {
  if (value === undefined) return null;
  return (
    <Field label={label}>
      <Value value={value} />
    </Field>
  );
}

function partView(part: Part) {
  if (part.type === 'text') return <Value value={part.text} />;
  if (part.type === 'reasoning')
    return (
      <div class="muted">
        <Value value={part.text} />
      </div>
    );
  if (part.type === 'toolCall')
    return <Value value={`→ ${part.name} ${part.invalid?.text ?? JSON.stringify(part.args)}`} />;
  if (part.type === 'toolResult') return <Value value={`← ${part.name} ${part.text}`} />;
  return <Value value={`[${[part.type, part.mediaType, part.filename, part.url].filter(Boolean).join(' ')}]`} />;
}
