import { useAction } from '../data/use-action';
import { changeRun, isUnderWay, type RunChange, useRun } from '../data/use-run';
import { asText } from '../format';
import { Problem, Status, Value } from '../parts/basics';
import { focusComposer } from './composer';
import { PendingCard } from './pending-card';

const SHOWN_CALLS = 8;

/** One run in a chat: what it was given, its tool calls, what it needs, and how it ended. */
export function Turn({ id, shown, onInspect }: { id: string; shown?: boolean; onInspect?: () => void }) {
  const { run, text, error } = useRun(id);
  const { act, problem } = useAction();
  if (!run) return null;
  const calls = run.steps.filter(({ kind }) => kind === 'tool');
  const underWay = isUnderWay(run.status);
  const approving = run.pending?.some(({ kind }) => kind === 'approval');
  // Each change removes the button that asked for it, and the focus would be lost with it.
  const change = (how: RunChange, body?: object): Promise<void> => changeRun(id, how, body).then(focusComposer);
  return (
    <article class="turn">
      <p class="said">{asText(run.input)}</p>
      {calls.length > SHOWN_CALLS && <p class="call muted">{calls.length - SHOWN_CALLS} earlier calls</p>}
      {calls.slice(-SHOWN_CALLS).map(({ id: step, name, summary, status }) => (
        <p key={step} class={`call is-${status}`}>
          <i class="dot" />
          <b>{name}</b> {summary}
        </p>
      ))}
      {(underWay || approving) && text && <p class="reply">{text}</p>}
      {run.status === 'queued' && <p class="muted">It starts when the session's earlier runs are over.</p>}
      <div class="outcome" aria-live="polite">
        {run.pending?.map((pending) => (
          <PendingCard
            key={pending.id}
            pending={pending}
            onAnswer={(answer) => change('answers', { pendingId: pending.id, answer })}
          />
        ))}
        {typeof run.output === 'string' && <p class="reply">{run.output}</p>}
        {run.output !== undefined && typeof run.output !== 'string' && <Value value={run.output} />}
      </div>
      <Problem text={problem ?? error?.message ?? run.error?.message} />
      <footer class="buttons">
        <Status status={run.status} />
        {run.status === 'failed' && <button onClick={() => act(() => change('retry'))}>Retry</button>}
        {(underWay || run.status === 'waiting') && (
          <button class="quiet" onClick={() => act(() => change('cancel'))}>
            Cancel
          </button>
        )}
        {onInspect && !shown && (
          <button class="quiet" onClick={onInspect}>
            Inspect
          </button>
        )}
      </footer>
    </article>
  );
}
