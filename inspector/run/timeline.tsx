import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { StepView } from '../data/types';
import { duration, tokenCount } from '../format';

/** In pixels, as in run.css. Rows of one height let the list draw only those in sight. */
const ROW = 28;
const SPARE_ROWS = 8;
const DEEPEST_INDENT = 10;

interface Props {
  readonly steps: readonly StepView[];
  readonly selected?: string;
  onSelect(id: string): void;
}

export function Timeline({ steps, selected, onSelect }: Props) {
  const list = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  const [top, setTop] = useState(0);
  const index = steps.findIndex(({ id }) => id === selected);
  const first = Math.max(0, Math.floor(top / ROW) - SPARE_ROWS);
  const last = first + Math.ceil(screen.height / ROW) + 2 * SPARE_ROWS;
  const start = steps[0]?.startedAt ?? 0;
  const end = steps.reduce((latest, step) => Math.max(latest, step.endedAt ?? step.startedAt), start + 1);

  useLayoutEffect(() => {
    const box = list.current;
    if (!box || index < 0) return;
    box.scrollTop = Math.min(index * ROW, Math.max(box.scrollTop, (index + 1) * ROW - box.clientHeight));
    setTop(box.scrollTop);
  }, [selected]);
  useLayoutEffect(() => {
    const following = atEnd.current && index < 0 && steps[0]?.status === 'running';
    if (following) list.current?.scrollTo({ top: steps.length * ROW });
  }, [steps.length]);

  const move = (event: KeyboardEvent): void => {
    const page = Math.floor((list.current?.clientHeight ?? ROW) / ROW);
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[event.key];
    if (by === undefined || steps.length === 0) return;
    event.preventDefault();
    onSelect(steps[Math.max(0, Math.min(steps.length - 1, index + by))].id);
  };
  const scrolled = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void => {
    atEnd.current = scrollTop + clientHeight >= scrollHeight - ROW;
    setTop(scrollTop);
  };
  const percent = (ms: number): string => `${(100 * ms) / (end - start)}%`;

  return (
    <div
      ref={list}
      class="timeline"
      role="listbox"
      aria-label="Steps"
      aria-activedescendant={index < 0 ? undefined : `step-${selected}`}
      tabIndex={0}
      onKeyDown={move}
      onScroll={(event) => scrolled(event.currentTarget)}
    >
      <div style={{ height: `${steps.length * ROW}px`, paddingTop: `${first * ROW}px` }}>
        {steps.slice(first, last).map((step, offset) => (
          <div
            key={step.id}
            id={`step-${step.id}`}
            class={`step is-${step.status} ${step.inherited ? 'inherited' : ''}`}
            data-kind={step.kind}
            role="option"
            aria-selected={step.id === selected}
            aria-posinset={first + offset + 1}
            aria-setsize={steps.length}
            onClick={() => onSelect(step.id)}
          >
            <span class="what" style={{ paddingLeft: `${Math.min(step.depth, DEEPEST_INDENT) * 10}px` }}>
              <span class="kind">{step.kind}</span> <b>{step.name}</b> <span class="muted">{step.summary}</span>
            </span>
            <small>{tokenCount(step.usage)}</small>
            <small class="time">{timeOf(step)}</small>
            <span class="track">
              <i
                style={{
                  left: `min(${percent(step.startedAt - start)}, 100% - 3px)`,
                  width: percent((step.endedAt ?? end) - step.startedAt),
                }}
              />
            </span>
          </div>
        ))}
      </div>
    </div>
  );
}

function timeOf({ status, startedAt, endedAt = startedAt }: StepView): string {
  return status === 'finished' ? duration(endedAt - startedAt) : status;
}
