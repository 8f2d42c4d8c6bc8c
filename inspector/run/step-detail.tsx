import { post } from '../data/api';
import type { Message, Part, Reply, StepView } from '../data/types';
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
  if (step.kind === 'model' && value) {
    const { parts, finishReason } = value as Reply;
    return (
      <>
        {(input as Message[] | undefined)?.map((message) => (
          <Field label={`Request · ${message.role}`}>{message.parts.map(partView)}</Field>
        ))}
        <Field label={finishReason === 'length' || finishReason === 'refusal' ? `Reply · ${finishReason}` : 'Reply'}>
          {parts.map(partView)}
        </Field>
      </>
    );
  }
  const output = step.to ? (value as unknown[] | undefined)?.[1] : (step.changes?.join('\n') ?? value);
  const fields: [string, unknown][] = [
    [step.kind === 'tool' ? 'Arguments' : 'Input', input],
    [step.to ? `Handed to ${step.to}` : step.changes ? 'Changes to the state' : 'Result', output],
    ['Error', error],
  ];
  const filled = fields.filter(([, content]) => content !== undefined);
  if (filled.length === 0) return <p class="muted">The journal holds no value for this step.</p>;
  return (
    <>
      {filled.map(([label, content]) => (
        <Field label={label}>
          <Value value={content} />
        </Field>
      ))}
    </>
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
